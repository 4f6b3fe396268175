import pytest

from findout.setup.doctor import diagnose
from findout.setup.settings import list_settings, set_setting, unset_setting
from findout.store.errors import FindoutError
from findout.store.workspace import Store


def warned(store):
    return [check.detail.split()[0] for check in diagnose(store).checks if "GRD" in check.name]


def test_the_doctor_warns_only_of_values_that_ask_for_something_else(project, monkeypatch):
    project.configure(
        model_profile="balanced",
        workflow={"plan_check": True, "verifier": False},
        git={"branching_strategy": "phase", "token": "sk-secret"},
    )
    monkeypatch.setenv("GRD_EXPERIMENT_TIMEOUT_MS", "5000")
    store = Store.open(project.folder)
    assert warned(store) == [
        "workflow.verifier",
        "git.branching_strategy",
        "GRD_EXPERIMENT_TIMEOUT_MS",
    ]
    listed = list_settings(store)
    assert [each.key for each in listed.unknown if not each.why] == ["git.token"]
    assert "model_profile: GRD's, with no effect" in project.cli("settings", "list").out
    assert "sk-secret" not in str(listed)
    unset_setting(store, "git.branching_strategy", by_person=True)
    assert "git.branching_strategy" not in warned(store)


def test_one_that_would_have_no_effect_is_not_saved(project):
    with pytest.raises(FindoutError, match="would have no effect"):
        set_setting(Store.open(project.folder), "workflow.verifier", "off", by_person=True)
    assert not (project.folder / ".planning/config.json").exists()
