"""A full disk and a read-only one. Both are real: mounts that only the tests' own forks see."""

import shutil
import sys
from itertools import chain, count

import pytest

from support.faults import record_in
from support.project import Project
from support.workspaces import QUOTES, build_rich


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    return build_rich(tmp_path_factory.mktemp("disk") / "our queues")


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["kept", "gone"])
def test_a_read_only_workspace_can_be_read(rich, mounts, tmp_path, cache):
    left_out = shutil.ignore_patterns(*[".cache"] * (cache == "gone"))
    folder = shutil.copytree(rich.folder, tmp_path / "copy", ignore=left_out)
    mounts.shell('mount --bind "$1" "$1"; mount -o remount,bind,ro "$1"', folder)
    thread, notes, failed = rich.threads["compare"], rich.sources["notes"], {}
    for words in [
        ("research", "status"),
        ("research", "status", rich.threads["paused"]),
        ("research", "report", thread),
        ("dead-end", "list"),
        ("dead-end", "check", "The ring queue is slow"),
        ("retrieve", "ring queue"),
        ("quote", notes, QUOTES["notes"]),
        ("source", "list"),
        ("source", "read", notes),
        ("graph",),
        ("scan", "docs/notes.md"),
        ("survey", "status"),
        ("survey", "report", rich.survey),
        ("session", "status", rich.session),
        ("session", "citations", rich.session),
        ("check", f".research/surveys/{rich.survey}/REPORT.md"),
        ("decision", "status"),
        ("finding", "list"),
        ("finding", "get", "1"),
        ("candidate", "list"),
        ("audit",),
        ("why", "0001"),
        ("report", "--html", tmp_path / "page.html"),
        ("export", "trials", thread, "-o", tmp_path / "trials.csv"),
        ("settings", "list"),
        ("run", "status"),
        ("harness", "status"),
    ]:
        if (ran := mounts.run(folder, *words)).status:
            failed[words] = ran.out[:400]
    for words in [
        ("ingest", "score.sh"),
        ("finding", "create", "More", "It holds."),
        ("candidate", "create", "Heap queue"),
        ("dead-end", "add", "--approach", "Spinning", "--phase", "1"),
        ("session", "create", "Why?"),
        ("settings", "set", "research_spawn_retries", "1"),
        ("research", "resume", rich.threads["paused"]),
        ("research", "--plan", "lab/measure/plan.toml"),
        ("survey", "Why?", "--sources", "docs"),
        ("init", "Count words"),
    ]:
        ran = mounts.run(folder, *words)
        if ran.status != 1 or "Read-only file system" not in ran.out or ".tmp" in ran.out:
            failed[words] = ran.out[:400]
    assert failed == {}


CITED = ("--source", "notes.md", "--quote", QUOTES["notes"])
# In order: each starts from what the others left. The first makes the workspace.
STORY = [
    ("decision", "init", "--question", "Which queue?"),
    ("ingest", "notes.md"),
    (
        "finding",
        "create",
        "Fast",
        "It holds 4,200 messages a second.",
        "--evidence",
        "REASONED",
        *CITED,
    ),
    ("finding", "update", "1", "--status", "confirmed"),
    ("candidate", "create", "Ring"),
    ("candidate", "resolve-claim", "ring", "1", "Y"),
    ("criteria", "set", "Speed=5", "Cost=1"),
    ("criteria", "lock"),
    ("criteria", "unlock", "--reason", "To think again"),
    ("criteria", "lock"),
    ("review", "log", "reviewer-a", "Read."),
    ("candidate", "score", "ring", "Speed=9", "Cost=2"),
    ("decision", "decide", "Use the ring.", "--rationale", "It is fast."),
    ("decision", "report"),
    ("dead-end", "add", "--approach", "Spinning", "--phase", "1"),
    ("dead-end", "retire", "spinning", "--reason", "New hardware"),
    ("settings", "set", "research_spawn_retries", "1"),
    ("session", "create", "How fast is it?"),
    ("session", "update", "SESSION", "--finding", "It is fast.", "--gap", "How fast?"),
    ("session", "report", "SESSION"),
    ("synthesize", "ring queue messages"),
    ("survey", "How many messages does the ring queue hold?", "--sources", "notes.md"),
    ("research", "--plan", "plan.toml", "--no-gates"),
    ("report", "--html", "page.html"),
    ("init", "Count words", "--requirement", "Any spacing"),
    ("roadmap", "add", "Spacing", "--requirement", "REQ-01"),
    ("state", "add-blocker", "No data"),
    ("genome", "add", "One module a plan"),
    ("feasibility", "A ring queue"),
]
KEEP_WHAT_THEY_FINISHED = ("ingest", "synthesize", "survey", "research", "feasibility")


def command_for(folder, number):
    session = next((path.stem for path in folder.glob(".research/sessions/*.json")), None)
    return [session if word == "SESSION" else word for word in STORY[number]]


@pytest.fixture(scope="module")
def story(mounts, tmp_path_factory):
    """The workspace before each command."""
    top = tmp_path_factory.mktemp("story")
    project = Project(top / "0")
    project.write("notes.md", f"# Night notes\n\n{QUOTES['notes']}\n")
    project.plan("echo score: 0", contract={"deterministic": True})

    def before(number):
        if not (folder := top / str(number)).exists():
            shutil.copytree(before(number - 1), folder)
            ran = mounts.run(folder, *command_for(folder, number - 1))
            assert ran.status == 0, ran.out
        return folder

    return before


@pytest.mark.parametrize(
    "number",
    [
        pytest.param(at, id=" ".join(words[:2]), marks=[pytest.mark.slow] * (at > 2))
        for at, words in enumerate(STORY)
    ],
)
def test_a_disk_that_fills_at_any_write_loses_nothing(mounts, story, disk, number):
    words = command_for(story(number), number)
    folder, filler = disk / "work", mounts.seen(disk / "filler")
    before, calm, refusals = record_in(story(number)), None, 0
    for write in chain([sys.maxsize], count()):
        mounts.shell('cd "$1"; rm -rf ./*; mkdir tmp; cp -a "$2" work', disk, story(number))
        ran = mounts.run(folder, *words, fill=(disk, write))
        if calm and not filler.stat().st_size:  # it had ended before that write
            break
        calm = calm or record_in(mounts.seen(folder))
        filler.unlink()
        if ran.status:
            refusals, error = refusals + 1, ran.json["error"]
            assert "No space left on device" in error["message"], write
            assert (".tmp" in error["message"], "Free some" in error["next"]) == (False, True)
            if words[0] not in KEEP_WHAT_THEY_FINISHED:
                assert record_in(mounts.seen(folder)) == before, write
            again = mounts.run(folder, *going_on(mounts, folder, words))
            assert again.status == 0, (write, again.out)
        assert record_in(mounts.seen(folder)) == calm, write
        if number > 0:  # else there is nothing to audit yet
            audit = mounts.run(folder, "audit")
            assert audit.status == 0, (write, audit.out)
    assert (ran.status, refusals > 0) == (0, True)


def going_on(mounts, folder, words):
    """A run that has started is resumed. Any other command is given again."""
    listed = {"research": "threads", "survey": "surveys"}.get(words[0])
    started = listed and mounts.run(folder, words[0], "status").json[listed]
    return (words[0], "resume", started[0]["id"]) if started else words
