import json
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest
from pydantic import Field

from findout.setup import keys
from findout.setup.settings import (
    change_settings,
    get_setting,
    list_settings,
    set_setting,
    unset_setting,
)
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store
from support.project import FINDOUT

CONFIG = ".planning/config.json"


@pytest.fixture
def store(project):
    return Store.open(project.folder)


def saved(project):
    return json.loads(project.read(CONFIG))


def test_every_key_is_listed_and_listing_writes_nothing(project):
    listed = project.cli("settings", "--json").json["settings"]
    assert {each["key"].partition(".")[0] for each in listed} >= set(Config.model_fields)
    assert [each["key"] for each in listed if not each["description"]] == []
    assert list(project.folder.iterdir()) == []


def test_a_new_key_appears_by_itself_and_is_a_persons_alone(store, monkeypatch):
    class Pool(Record):
        size: int = Field(default=2, ge=1, description="Workers.")

    class Later(Config):
        pools: dict[str, Pool] = {}

    monkeypatch.setattr(keys, "Config", Later)
    monkeypatch.setattr("findout.setup.config_data.config_keys", keys.config_keys.__wrapped__)
    monkeypatch.setattr(keys, "config_keys", keys.config_keys.__wrapped__)
    (found,) = list_settings(store, "pools").settings
    assert (found.key, found.default, found.persons_alone) == ("pools.NAME.size", 2, True)
    set_setting(store, "pools.a.example.size", "3", by_person=True)
    (found,) = list_settings(store, "pools").settings
    assert (found.key, found.value) == ("pools.a.example.size", 3)


@pytest.mark.parametrize(
    ("key", "typed", "stored"),
    [
        ("research_gates.kg_write", "Off", False),
        ("research_gates.kg_write", True, True),
        ("research_semantic", "OFF", "off"),
        ("research_spawn_retries", " 4 ", 4),
        ("research_backend_timeout_seconds", "1.5", 1.5),
        ("research_sandbox_memory", "8g", "8g"),
        ("research_python", "3", "3"),
        ("search.providers", "Arxiv, brave", ["arxiv", "brave"]),
        ("scheduler.backend_priority", ["claude", "superpowers"], ["claude", "superpowers"]),
        ("scheduler.prices.openai:gpt-4.1", '{"input": 2, "output": 8}', {"input": 2, "output": 8}),
        ("scheduler.models.claude.design", "opus", "opus"),
        ("research_backend", "command:sh -c '$(x) \"é\" \\n'", "command:sh -c '$(x) \"é\" \\n'"),
    ],
)
def test_values_are_read_as_people_type_them(store, key, typed, stored):
    set_setting(store, key, typed, by_person=True)
    found = get_setting(store, key)
    assert (found.value, type(found.value), found.is_set) == (stored, type(stored), True)
    assert store.config()


@pytest.mark.parametrize(
    ("key", "typed", "cause"),
    [
        ("research_spawn_retries", "9", "less than or equal to 5"),
        ("research_spawn_retries", True, "integer"),
        ("research_backend_timeout_seconds", "nan", "research_backend_timeout_seconds"),
        ("research_backend_timeout_seconds", "1,5", "number"),
        ("research_gates.execute", "maybe", "boolean"),
        ("research_sandbox", "jail", "bubblewrap"),
        ("research_python", "", "empty"),
        ("research_backend", "cluade", "did you mean 'claude'"),
        ("harness.backend", "cluade", "did you mean 'claude'"),
        ("scheduler.backend_priority", "claude,openai", "needs a model"),
        ("scheduler.prices.codex", '{"input": 2}', "output: is missing"),
        ("scheduler.models.NAME.NAME", "opus", "name of your choice"),
        ("evidence_policy", "lax", "strict or compatible"),
        ("evidence_policy", "compatible", "findout decision init"),
        ("research_python", "a\x1b[2J", "invisible"),
        pytest.param("research_python", "x" * 10_001, "limit of 10,000", id="long"),
        ("research_sandbx", "auto", "did you mean 'research_sandbox'"),
        ("kg-write", "off", "did you mean 'research_gates.kg_write'"),
        ("research_gates", "{}", "block of keys"),
    ],
)
def test_a_bad_key_or_value_changes_nothing(project, store, key, typed, cause):
    with pytest.raises(FindoutError, match=cause):
        set_setting(store, key, typed, by_person=True)
    assert list(project.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("research_gates.execute", False),
        ("research_gates.experiment_execution", False),
        ("research_gates.kg_write", False),
        ("research_sandbox", "subprocess"),
        ("research_sandbox_memory", "64g"),
        ("research_python", "/bin/sh"),
        ("evidence_policy", "compatible"),
        ("overstory.runtime", "sh"),
        ("scheduler.backend_priority", "claude,command:sh"),
        ("superpowers.accounts.claude", [{"config_dir": "."}]),
        ("research_backend", "command:sh"),
        ("research_backend", " command :sh"),
    ],
)
def test_an_agent_cannot_set_what_is_a_persons(project, store, key, value):
    with pytest.raises(FindoutError) as refusal:
        set_setting(store, key, value, by_person=False)
    assert refusal.value.code == "persons_alone"
    assert list(project.folder.iterdir()) == []


def test_an_agent_can_change_the_rest_but_cannot_unset_its_way_round(project, store):
    mine = {"research_sandbox": "bubblewrap", "research_gates": {"execute": True}, "other": 1}
    project.configure(**mine)
    assert set_setting(store, "research_backend", "host", by_person=False).value == "host"
    unset_setting(store, "research_backend", by_person=False)
    for key in (*mine, "research_gates.execute"):
        with pytest.raises(FindoutError, match="Only a person"):
            unset_setting(store, key, by_person=False)
    assert saved(project) == mine


def test_the_rest_of_the_file_stays_as_it_was(project):
    original = '{\n    "workflow": {"research": true},\n    "research_spawn_retries": 1\n}\n'
    project.write(CONFIG, original)
    assert project.cli("settings", "set", "research_spawn_retries", "3").status == 0
    assert project.read(CONFIG) == original.replace("1", "3")
    assert project.cli("settings", "get", "research_spawn_retries").out == "3\n"
    assert "= 2  (default)" in project.cli("settings", "unset", "research_spawn_retries").out
    assert project.read(CONFIG) == '{\n    "workflow": {"research": true}\n}\n'


def test_a_slip_in_a_block_a_back_end_or_a_role_is_named(project):
    for key, meant in (("cluade.design", "claude"), ("claude.desing", "design")):
        assert (
            f"did you mean '{meant}'"
            in project.cli("settings", "set", f"scheduler.models.{key}", "m").err
        )
    project.configure(schedular={"max_wait_minutes": 1})
    assert "schedular: did you mean scheduler?" in project.cli("settings", "list").out


def test_unknown_keys_are_named_with_the_nearest_but_not_shown(project, store):
    project.configure(
        **{"research_sandbx": "auto", "research_gates.execute": False, "tracker": "sk-secret"},
        research_gates={"kg_wrte": False},
    )
    ran = project.cli("settings", "list")
    assert ran.status == 0
    assert "research_sandbx: did you mean research_sandbox?" in ran.out
    assert "research_gates.kg_wrte: did you mean research_gates.kg_write?" in ran.out
    assert "research_gates.execute: write it as nested objects" in ran.out
    assert "\n  tracker\n" in ran.out
    assert "sk-secret" not in ran.out
    for key in ("research_sandbx", "research_gates.execute", "research_gates"):
        unset_setting(store, key, by_person=True)
    assert saved(project) == {"tracker": "sk-secret"}


def test_a_config_with_several_wrong_keys_is_mended_one_at_a_time(project, store):
    project.configure(research_sandbox="jail", research_spawn_retries=9, research_gates=False)
    ran = project.cli("settings", "list", "--json")
    assert (ran.status, len(ran.json["problems"])) == (1, 3)
    set_setting(store, "research_sandbox", "auto", by_person=True)
    unset_setting(store, "research_spawn_retries", by_person=True)
    unset_setting(store, "research_gates", by_person=True)
    assert store.config() == Config()


def test_a_config_that_does_not_parse_is_left_alone(project, store):
    project.write(CONFIG, '{"a": 1,}')
    with pytest.raises(FindoutError, match="line 1"):
        set_setting(store, "research_backend", "host", by_person=True)
    assert project.read(CONFIG) == '{"a": 1,}'


def test_the_evidence_policy_is_kept_with_the_decision_project(project, store):
    theirs = {"id": "6f1c", "projectName": "Databases"}
    project.write(".research/research.json", json.dumps(theirs))
    assert get_setting(store, "evidence_policy").value == "compatible"
    assert project.cli("settings", "set", "evidence_policy", "Strict").status == 0
    assert list_settings(store).settings[-1].value == "strict"
    stored = json.loads(project.read(".research/research.json"))
    assert stored.items() >= {**theirs, "evidence_policy": "strict"}.items()
    assert not (project.folder / CONFIG).exists()
    with pytest.raises(FindoutError, match="cannot be unset"):
        unset_setting(store, "evidence_policy", by_person=True)


def test_a_config_that_is_read_only_keeps_the_policy_from_changing_with_it(project, store):
    project.write(".research/research.json", '{"id": "6f1c"}')
    project.write(CONFIG, "{}").chmod(0o444)
    changes = {"evidence_policy": "strict", "research_backend": "host"}
    with pytest.raises(FindoutError, match="read-only"):
        change_settings(store, changes, by_person=True)
    assert get_setting(store, "evidence_policy").value == "compatible"


def test_a_gate_that_stays_on_says_so(project, store):
    assert get_setting(store, "research_gates.execute").value is True
    project.configure(research_gates={"experiment_execution": True})
    assert "stays on" in set_setting(store, "research_gates.execute", "off", by_person=True).note


def test_changes_at_the_same_time_all_last(project, store):
    changes = {"research_spawn_retries": 1, "research_max_candidates": 1, "research_python": "p"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda key: set_setting(store, key, changes[key], by_person=True), changes))
    assert saved(project) == changes


def interview(*replies):
    """Each reply is for a prompt that starts so. Prompts on the way to it get Enter."""
    terminal = pexpect.spawn(FINDOUT, ["settings"], encoding="utf-8", timeout=60)
    for prompt, reply in replies:
        while terminal.expect([rf"\n{prompt}[^\n]*: $", r"[\])]: $"]):
            terminal.sendline()
        terminal.send(reply)
    said = terminal.read()
    terminal.close()
    return terminal.exitstatus, said


def test_the_interview_asks_again_after_a_bad_value_and_saves_at_the_end(project):
    project.configure(research_spawn_retries=9, other=1)
    status, said = interview(
        ("research_spawn_retries ", "1\n"),
        ("research_sandbox ", "jail\n"),
        ("research_sandbox ", "subprocess\n"),
        ("research_gates.kg_write ", "no\n"),
        ("Another key", "no_such_key\n"),
        ("Another key", "research_max_candidates\n"),
        ("research_max_candidates ", "7\n"),
        ("Save", "\n"),
    )
    assert (status, said.strip()) == (0, "Saved 4 settings.")
    assert saved(project) == {
        "research_spawn_retries": 1,
        "other": 1,
        "research_sandbox": "subprocess",
        "research_gates": {"kg_write": False},
        "research_max_candidates": 7,
    }


@pytest.mark.parametrize(("ending", "status"), [("n\n", 0), ("\x03", 1), ("\x04", 1)])
def test_an_interview_that_is_left_saves_nothing(project, ending, status):
    ended, said = interview(("research_sandbox ", "subprocess\n"), ("Save", ending))
    assert (ended, list(project.folder.iterdir())) == (status, [])
    assert "Nothing was" in said
