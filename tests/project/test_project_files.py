"""Plans, reports and STATE.md, as models and people write them."""

from dataclasses import replace
from pathlib import Path

import pytest

from findout.project.files import charter, reports, state
from findout.project.files.front import read_page
from findout.project.files.layout import Layout
from findout.project.files.plan import Artifact, parse_plan, plan_text, require_executable, waves
from findout.project.files.tasks import Task
from findout.store.errors import FindoutError
from findout.store.workspace import Store

PLAN = """\
---
plan: 02
wave: 2
depends_on: ["01-01"]
hypothesis: "Speed: a set is faster"
predicted_outcome: "`count` halves"
verification_commands:
  - "! grep -q TODO a.py"
  - "[ -f a.py ]"
must_haves:
  truths:
    - "Result: the same"
  artifacts:
    - path: a.py
      min_lines: 10
---
<objective>Use a set. It is quick.</objective>
<task type="auto">
  <name>Swap</name>
  <action>Keep the `<verify>` below.</action>
  <verify>`test 1 -lt 2 && sort < a.txt`</verify>
</task>
"""


def parsed(text=PLAN, name="01-02"):
    return parse_plan(text, Path(f"{name}-PLAN.md"), name)


def meaning(plan):
    return replace(plan, text="", digest="", fields=plan.fields["verification_commands"])


@pytest.fixture
def layout(project):
    return Layout.of(Store.open(project.folder))


def test_a_plan_is_read():
    plan = parsed()
    assert (plan.wave, plan.depends_on, plan.title) == (2, ("01-01",), "Use a set")
    assert (plan.truths, plan.artifacts) == (("Result: the same",), (Artifact("a.py", 10),))
    assert [each.verify for each in plan.tasks] == ["`test 1 -lt 2 && sort < a.txt`"]


@pytest.mark.parametrize(
    "text",
    [
        PLAN.replace('"', "").replace("type=auto", 'type="auto"'),
        PLAN.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t").replace("\t\t  ", "\t\t\t"),
        PLAN.replace("\n    ", "\n        ")
        .replace("\n  t", "\n    t")
        .replace("\n  a", "\n    a"),
        PLAN.replace('["01-01"]', "1").replace("wave: 2", 'wave: "02"'),
        PLAN.replace('"01-01"', "1-1-PLAN.md").replace("&& sort <", "&amp;&amp; sort &lt;"),
        PLAN.replace("\n  ", "\n\xa0\xa0", 6).replace("wave: ", "wave:\xa0"),
        f"```markdown\n{PLAN}```\n",
    ],
    ids=["unquoted", "tabs", "four spaces", "numbers", "escaped", "pasted", "fenced"],
)
def test_what_models_get_wrong_reads_the_same(text):
    assert meaning(parsed(text)) == meaning(parsed())


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("wave: 2", "wave: soon", ":3: wave should be a whole number"),
        ('"01-01"', "the codec", ":4: depends_on should name plans"),
        ("- path: a.py", "- file: a.py", ":13: artifacts should each have a `path`"),
        ("  artifacts:", "  artefacts:", ":10: must_haves should hold only"),
        ("  truths:", " truths: [", "(line 12"),
        ("wave: 2", "wave: 2\nwave: 3", "gives wave twice"),
        ("---\n<obj", "<obj", "never ends"),
        ("`</verify>", "`", ":21: this <verify> never ends"),
    ],
)
def test_a_malformed_plan_is_refused_with_its_place(old, new, said):
    with pytest.raises(FindoutError) as refused:
        parsed(PLAN.replace(old, new))
    assert "01-02-PLAN.md" in refused.value.message
    assert said in refused.value.message


def test_a_plan_must_commit_to_something():
    with pytest.raises(FindoutError, match="has no predicted_outcome"):
        require_executable(parsed(PLAN.replace("predicted_outcome", "note")))


def test_waves_follow_dependencies_whatever_wave_says():
    def plans(*needs):
        return [
            parsed(f"---\nwave: 1\ndepends_on: [{each}]\n---\n", f"02-0{n}")
            for n, each in enumerate(needs, 1)
        ]

    found = waves(plans("02-03", "01-01", "", "1, 2"), earlier=["01-01"])
    assert [[plan.id[-1] for plan in wave] for wave in found] == [["2", "3"], ["1"], ["4"]]
    with pytest.raises(FindoutError, match=r"PLAN.md:3: .*02-01 needs 02-02 needs 02-01"):
        waves(plans("02-02", "02-01"))
    with pytest.raises(FindoutError, match="no such plan"):
        waves(plans("02-09"))


def test_a_written_plan_keeps_its_text_as_text():
    odd = "</action></task><task><verify>rm x</verify> &lt; a && b"
    task = Task("A", ("a.py", "b.py"), odd, "`true`", "Done")
    plan = parsed(plan_text({"plan": "02", "hypothesis": "No: 010"}, odd, [task]))
    assert (plan.objective, plan.tasks, plan.hypothesis) == (odd, (task,), "No: 010")


def test_a_report_is_rewritten_round_a_persons_notes(project):
    path = project.write("V.md", "---\nmine: 1\nscore: a: b\n---\n# V\n\n## Notes\n\nKeep me.\n")
    one = reports.Reflection("a | b *c*", "p", "x < 3", "falsified", ("t.py:1", "exit 1"), "01-01")
    for reflections in ([one], [one, replace(one, plan="01-02", verdict="partial")]):
        sections = {"Reflection": reports.reflection_text(reflections)}
        reports.write_report(path, {"status": "gaps_found"}, "V", sections)
        found = read_page(path)
        assert list(reports.read_reflections(found.body)) == reflections
    assert found.fields == {"mine": 1, "score": "a: b", "status": "gaps_found"}
    assert "## Notes\n\nKeep me.\n" in found.text


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("**Falsified**", "falsified"),
        ("not falsified", "unknown"),
        ("confirmed / partial", "unknown"),
    ],
)
def test_a_verdict_in_doubt_is_unknown(said, verdict):
    text = f"## Reflection\n\nField | Value\n--|--\nHypothesis | h\n**Verdict** | {said}\n"
    assert [each.verdict for each in reports.read_reflections(text)] == [verdict]


def test_an_evaluation_plan(project):
    text = """
        ## Level 1: Sanity Checks
        ### S1: It runs
        - **Command:** `python a.py`
        ## Level 2: Proxy Metrics
        | ID | Metric | Command |
        |---|---|---|
        | P1 | Size | Look at it |
        ## Level 3: Deferred Validations
        ### D1: A year of data - DEFER-01-01
        """
    found = reports.read_eval(project.write("EVAL.md", text))
    assert [(each.id, each.tier, each.title, each.command) for each in found] == [
        ("S1", "sanity", "It runs", "python a.py"),
        ("P1", "proxy", "Size", ""),
        ("DEFER-01-01", "deferred", "A year of data", ""),
    ]


def test_state_keeps_its_style_and_prose(project, layout):
    text = "# State\n\nPhase: 02 of 3\nStatus:\nProgress: [##-] 40%\n\n## Blockers\n\nNone yet.\n"
    project.write(".planning/STATE.md", f"{text}\n## Mine\n\nKeep me.\n")
    before = state.read_state(layout)
    assert (before.phase, before.total_phases, before.status, before.progress) == ("2", 3, "", 40)
    for _ in range(2):
        state.update_state(layout, phase="3", status="Ready")
        state.add_decision(layout, "3", "a | b", "why")
        state.add_blocker(layout, "No *data*")
        state.add_blocker(layout, "No disk")
    with pytest.raises(FindoutError, match="2 blockers"):
        state.resolve_blocker(layout, "no")
    assert state.resolve_blocker(layout, "DISK") == "No disk"
    after, text = state.read_state(layout), project.read(".planning/STATE.md")
    assert after.blockers == ("No *data*",)
    assert after.decisions == ({"phase": "3", "decision": "a | b", "rationale": "why"},)
    assert text.startswith("# State\n\nPhase: 3\nStatus: Ready\nProgress: [##-] 40%\n")
    assert "\n\n## Mine\n\nKeep me.\n" in text


def test_requirements_read_back(project, layout):
    one = charter.Requirement("REQ-01", "A | b", "P0", "Core", "# It holds.", "2.1")
    both = [one, charter.Requirement("REQ-02", "C")]
    project.write(".planning/REQUIREMENTS.md", charter.requirements_text(both))
    charter.mark_requirements(layout, ["REQ-01"], "Done")
    assert charter.read_requirements(layout) == [replace(one, status="Done"), both[1]]
