"""The disk fills under runs that ask a model and write to git. The models are scripts.

Such a run has hundreds of writes, so a few evenly spaced ones are tried. FINDOUT_TEST_FILLS=N
tries N of them.
"""

import os
import sys

import pytest

from support import searches
from support.answers import CONTRACT
from support.faults import SMALL_DISK_BYTES, VARYING, record_in
from support.workflow import MENDED, RUN_TESTS, Repo, edit, repository

pytestmark = pytest.mark.slow

FILLS = int(os.environ.get("FINDOUT_TEST_FILLS", "5"))
WRITES = "echo built > built.local"
RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."


def thread(repo):
    script = {
        "frame": [{"mode": "test", "contract": CONTRACT | {"deterministic": True}}],
        "hypothesize": [{"statement": "Sorting first works", "rationale": "It might."}],
        "design": [{"files": {"run.sh": "echo score: 0.1 > s && cat s\n"}, "run": "sh run.sh"}],
        "learn": [{"takeaway": "Something was learned"}],
    }
    return "research", "Does it work?", "--no-gates", "--backend", repo.agent(script)


def survey(repo):
    repo.write("docs/tides.md", f"# Tides\n\n{RISE}")
    claim = {"passage": "p1", "quote": RISE, "statement": "The tide has risen 3.2 mm a year."}
    script = {
        "plan": [{"effort": "simple", "aspects": [{"question": "Tide?", "broad_query": "tide"}]}],
        "research": [{"claims": [claim]}],
        "write": [{"answer": [{"text": "The tide rose.", "claims": ["c1"]}]}],
    }
    return "survey", "Is the tide rising?", "--sources", "docs", "--backend", repo.agent(script)


def change_search(repo):
    searches.commit_program(repo, **{"check.sh": f"{WRITES} || exit\n{searches.FILES['check.sh']}"})
    better = searches.FILES["src/work.sh"].replace("second=10", "second=5")
    agent = repo.agent({"change": [edit({"src/work.sh": better}, summary="Halve")]})
    flags = ("--check", "sh check.sh", "--max-iterations", "1", "--no-gates", "--backend", agent)
    return "research", "Make it cheaper", *searches.FLAGS, *flags


def phase(repo):
    repository(repo).roadmap("Spaces")
    repo.phase_plan("01-01", RUN_TESTS, f"sh -c '{WRITES} && grep -q count words.py'")
    repo.commit("Plan")
    agent = repo.agent({"execute": [edit({"words.py": MENDED})]})
    return "execute-phase", "1", "--no-gates", "--backend", agent


def quick(repo):
    repository(repo)
    agent = repo.agent({"execute": [edit({"words.py": MENDED})]})
    return "quick", "Split on spaces", "--check", RUN_TESTS, "--no-gates", "--backend", agent


class Stage:
    """The workspace on the small disk, which only the forks can run git in."""

    def __init__(self, mounts, disk, start):
        self.mounts, self.disk, self.start, self.folder = mounts, disk, start, disk / "work"

    def reset(self):
        self.mounts.shell('cd "$1"; rm -rf ./*; mkdir tmp; cp -a "$2" work', self.disk, self.start)

    def git(self, words):
        if not (self.start / ".git").exists():
            return ""
        return self.mounts.shell(f'cd "$1"; git --no-optional-locks {words}', self.folder)

    def journals(self):
        paths = self.mounts.seen(self.folder).glob(".*/**/journal.jsonl")
        return {path: path.read_text().rpartition("\n")[0] for path in paths}

    def persons_work(self):
        return self.git("diff -- draft"), self.git("diff --cached -- draft")

    def ending(self):
        files = record_in(self.mounts.seen(self.folder))
        for kinds in (each for each in files.values() if isinstance(each, list)):
            kinds[:] = [kind for kind in kinds if kind != "advanced"]
        self.git("fsck --no-dangling")
        asked = ("log --all --format=%s", "status --short", "for-each-ref '--format=%(refname)'")
        return files | {
            words: sorted(VARYING.sub("#", self.git(words)).split("\n")) for words in asked
        }

    def going_on(self, words):
        listed = {"research": "threads", "survey": "surveys"}.get(words[0])
        started = listed and self.mounts.run(self.folder, words[0], "status").json[listed]
        return (words[0], "resume", started[0]["id"]) if started else words


@pytest.mark.parametrize("prepare", [thread, survey, change_search, phase, quick])
def test_a_run_stops_at_a_full_disk_and_then_ends_as_a_calm_one(project, mounts, disk, prepare):
    words, stage = prepare(repo := Repo(project.folder)), Stage(mounts, disk, project.folder)
    if (repo.folder / ".git").exists():
        repo.write("draft", "Staged.\n")
        repo.git("add", "draft")
        repo.write("draft", "Staged, and then edited.\n")
    stage.reset()
    theirs, history = stage.persons_work(), stage.git("log --format=%H")
    calm = mounts.run(stage.folder, *words, fill=(disk, sys.maxsize))
    assert calm.status == 0, calm.out
    ending, spread = stage.ending(), range(1, 2 * FILLS, 2)
    for write in sorted({calm.writes * n // (2 * FILLS) for n in spread}):
        stage.reset()
        ran = mounts.run(stage.folder, *words, fill=(disk, write))
        mounts.seen(disk / "filler").unlink()
        assert stage.persons_work() == theirs, write
        assert stage.git("log --format=%H").endswith(history), write
        acknowledged = stage.journals()
        if ran.status:
            assert "No space left on device" in ran.json["error"]["message"], write
            assert "Free some disk space" in ran.json["error"]["next"], write
            again = mounts.run(stage.folder, *stage.going_on(words))
            assert again.status == 0, (write, again.out)
        else:
            assert write >= calm.writes // 2
        assert all(stage.journals()[path].startswith(text) for path, text in acknowledged.items())
        assert (stage.ending(), stage.persons_work()) == (ending, theirs), write
        audit = mounts.run(stage.folder, "audit")
        assert audit.status == 0, (write, audit.out)


@pytest.mark.parametrize("kind", ["trial", "check", "model"])
def test_a_program_that_fails_for_want_of_room_is_not_blamed(project, mounts, disk, kind):
    """It is the program that takes the last of the disk, as another process might meanwhile."""
    repo, filler = Repo(project.folder), disk / "filler"
    repo.configure(research_sandbox="subprocess")
    fill = (
        f"[ -e '{filler}' ] || {{ head -c {SMALL_DISK_BYTES} /dev/zero > '{filler}'; exit 1; }}\n"
    )
    repo.write("fill.sh", fill + "echo score: 1\n")
    if kind == "trial":
        plan = repo.plan("sh fill.sh", contract={"deterministic": True})
        words = ("research", "--plan", plan.name, "--no-gates")
    elif kind == "check":
        words = (*quick(repo), "--check", "sh fill.sh")
    else:
        *words, agent = thread(repo)
        repo.write("model.sh", f"{fill}exec {agent.removeprefix('command:')}\n")
        words.append("command:sh model.sh")
    (stage := Stage(mounts, disk, repo.folder)).reset()
    ran = mounts.run(stage.folder, *words)
    assert "No space left on device" in ran.json["error"]["message"]
    mounts.seen(filler).write_text("")
    again = mounts.run(stage.folder, *stage.going_on(words))
    assert again.json["status"] == {"trial": "supported", "check": "done", "model": "refuted"}[kind]
    assert not any('"failed_call"' in text for text in stage.journals().values())
    if kind == "check":
        assert len(repo.asked("execute")) == 1
