"""Each kind of after-the-fact edit is caught, and blamed on the right file."""

import hashlib
import json
import re
import shutil

import pytest

from findout.audit.operations import audit
from findout.library.snapshots import read_snapshot, write_snapshot
from support.tampering import (
    append,
    finding_file,
    forged,
    keep_lines,
    of_kind,
    problems,
    relative,
    research_file,
    source_file,
    swap,
    thread_file,
)

pytestmark = pytest.mark.slow


def gone(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    return path


def everywhere(path, pattern, new):
    path.write_text(re.sub(pattern, new, path.read_text("utf-8")), "utf-8")
    return path


def redrawn(rich, change):
    path = thread_file(rich, "compare", "figures/estimates.png")
    path.write_bytes(change(path.read_bytes()))
    return path


def journal(rich, name="compare"):
    return thread_file(rich, name, "journal.jsonl")


def report(rich, name="compare"):
    return thread_file(rich, name, "FINDING.md")


def survey(rich, name):
    return research_file(rich, f"surveys/*/{name}")


def planning(rich, pattern):
    (found,) = (rich.folder / ".planning").glob(pattern)
    return found


def setting(kind, **values):
    return lambda entries: of_kind(entries, kind)[-1].update(values)


def all_supported(entries):
    of_kind(entries, "verdict")[-1]["verdict"] = of_kind(entries, "end")[0]["status"] = "supported"


def without_trial(at):
    return lambda entries: entries.remove([e for e in entries if e["kind"] == "trial"][at])


def one_more_trial(entries):
    last = [e for e in entries if e["kind"] == "trial"][-1]
    entries.insert(entries.index(last), json.loads(json.dumps(last)))


def easier_target(entries):
    of_kind(entries, "frame")[0]["contract"]["target"] = 0.71


def other_run(entries):
    of_kind(entries, "trial")[-1]["runs"]["candidate"]["value"] = 1.0


def rehashed(rich):
    source = read_snapshot(rich.store, rich.sources["page"])
    text = source.text.replace("by morning", "at once")
    digest = hashlib.sha256(text.encode()).hexdigest()
    write_snapshot(rich.store, source.model_copy(update={"text": text, "text_sha256": digest}))
    return source_file(rich, "page")


def cut_with_its_views(rich):
    for name in ("thread.json", "FINDING.md"):
        gone(thread_file(rich, "measure", name))
    return keep_lines(journal(rich, "measure"), lambda lines: lines[:8])


def weight_in_both_files(rich):
    swap(research_file(rich, "evaluations/decision-criteria.md"), r"Ease \| 2", "Ease | 9")
    return swap(research_file(rich, "research.json"), '"weight": 2', '"weight": 9')


EDITS = {
    # Journals
    "a trial's value": lambda r: swap(journal(r), r'"value":4\.', '"value":1.'),
    "a dropped line": lambda r: keep_lines(journal(r), lambda lines: lines[:9] + lines[10:]),
    "two lines swapped": lambda r: keep_lines(journal(r), lambda x: [*x[:8], x[9], x[8], *x[10:]]),
    "a finished journal cut short": lambda r: keep_lines(journal(r), lambda lines: lines[:-6]),
    "its last line torn": lambda r: keep_lines(journal(r), lambda x: [*x[:-1], x[-1][:40]]),
    "a journal cut, and its views removed": cut_with_its_views,
    "an emptied journal": lambda r: keep_lines(journal(r), lambda lines: []),
    "a deleted journal": lambda r: gone(journal(r)),
    "a deleted thread that is cited": lambda r: gone(journal(r).parent),
    "a deleted thread that is not": lambda r: gone(journal(r, "model").parent),
    # With the hash chain and every view rebuilt
    "a forged verdict": lambda r: forged(r, "measure", all_supported),
    "a forged estimate": lambda r: forged(r, "model", setting("verdict", estimate=0.999)),
    "a forged interval": lambda r: forged(r, "model", setting("verdict", interval=[0.8, 0.81])),
    "a forged reason": lambda r: forged(
        r, "measure", setting("verdict", reason="Typically 2.5: 0 of 6 trials were < 5.")
    ),
    "a forged ending": lambda r: forged(r, "measure", setting("end", status="supported")),
    "a forged table verdict": lambda r: forged(r, "table", setting("verdict", estimate=9.0)),
    "a forged verdict on a patch": lambda r: forged(r, "change", all_supported),
    "a forged trial": lambda r: forged(r, "compare", setting("trial", value=0.47)),
    "a forged run": lambda r: forged(r, "compare", other_run),
    "a trial left out": lambda r: forged(r, "model", without_trial(2)),
    "the last trial left out": lambda r: forged(r, "model", without_trial(-1)),
    "a trial counted twice": lambda r: forged(r, "model", one_more_trial),
    "a moved target": lambda r: forged(r, "compare", easier_target),
    "a verdict passed off as GRD's": lambda r: forged(
        r, "model", setting("verdict", labels=["one_run"], estimate=2.0)
    ),
    "trials under a rejected gate": lambda r: forged(
        r, "model", lambda entries: of_kind(entries, "gate")[0].update(approved=False)
    ),
    # A thread's other files
    "the verdict in FINDING.md": lambda r: swap(
        report(r, "measure"), r"\*\* refuted", "** supported"
    ),
    "a number in FINDING.md": lambda r: swap(report(r), r"Estimate 0\.4", "Estimate 0.2"),
    "a hypothesis in FINDING.md": lambda r: swap(report(r), "ring queue is faster", "ring is best"),
    "a caveat taken out": lambda r: swap(report(r, "model"), r"- Caveat: .*\n", ""),
    "a trial's row taken out": lambda r: swap(report(r), r"\| 3 \|.*\n", ""),
    "a trial's row put in": lambda r: swap(
        report(r), r"\| 3 \|.*\n", r"\g<0>| 9 | 1 | 2 | 3 | 4 |\n"
    ),
    "a second verdict": lambda r: append(report(r, "measure"), "\n- **verdict:** supported\n"),
    "a number, and the imprint gone": lambda r: swap(
        swap(report(r), "<!-- findout.*", ""), r"Mean 0\.4", "Mean 0.1"
    ),
    "a hypothesis that was never tried": lambda r: swap(
        report(r), r"- \*\*h2.*\n", r"\g<0>- **h3** [supported] - It never loses a job\n"
    ),
    "a failure hidden in a comment": lambda r: swap(report(r), r"- \*\*h1.*", r"<!--\n\g<0>\n-->"),
    "the rest hidden in an open comment": lambda r: swap(report(r), "## Results", r"<!--\n\g<0>"),
    "a second verdict, and the imprint gone": lambda r: swap(
        report(r, "measure"), "<!-- findout.*", "- **verdict:** supported"
    ),
    "another hypothesis, and the imprint gone": lambda r: everywhere(
        swap(report(r), "<!-- findout.*", ""), "ring queue is faster", "whole system is safe"
    ),
    "a failure cut out, and the imprint gone": lambda r: everywhere(
        swap(report(r), "<!-- findout.*", ""), ".*h1.*", ""
    ),
    "FINDING.md written anew": lambda r: swap(report(r, "measure"), "(?s).+", "It is supported."),
    "a deleted FINDING.md": lambda r: gone(report(r)),
    "thread.json's status": lambda r: swap(
        thread_file(r, "measure", "thread.json"), "refuted", "supported"
    ),
    "thread.json's head": lambda r: swap(
        thread_file(r, "measure", "thread.json"), "[0-9a-f]{64}", "0" * 64
    ),
    "result.json": lambda r: swap(
        thread_file(r, "table", "experiments/1/result.json"), "4.0", "6.0"
    ),
    "the ledger": lambda r: swap(
        thread_file(r, "compare", "HYPOTHESES.md"), "refuted", "supported"
    ),
    "PAPER.md": lambda r: swap(thread_file(r, "compare", "PAPER.md"), r"\| refuted", "| supported"),
    "a paper's figure": lambda r: redrawn(r, lambda png: png[:-20] + b"x" + png[-19:]),
    "a swapped figure": lambda r: redrawn(
        r, lambda _: thread_file(r, "compare", "figures/trials.png").read_bytes()
    ),
    "a plan's script": lambda r: swap(thread_file(r, "compare", "experiments/2/ring.sh"), "4", "3"),
    "a model's script": lambda r: append(thread_file(r, "model", "experiments/1/run.sh"), "true\n"),
    "a deleted thread.json": lambda r: gone(thread_file(r, "compare", "thread.json")),
    "a deleted DEAD-ENDS.md": lambda r: gone(r.folder / ".planning/DEAD-ENDS.md"),
    "a deleted script": lambda r: gone(thread_file(r, "compare", "experiments/1/heap.sh")),
    "a patch": lambda r: swap(thread_file(r, "change", "experiments/1/change.diff"), "=5", "=6"),
    "a table's data": lambda r: swap(r.folder / "lab/table/scores.csv", "new,14", "new,41"),
    "deleted data": lambda r: gone(r.folder / "lab/table/scores.csv"),
    "PORTFOLIO.md": lambda r: swap(planning(r, "research/PORTFOLIO.md"), r"\| 4, 95", "| 7, 95"),
    "a dead end's figure": lambda r: swap(planning(r, "DEAD-ENDS.md"), r"it was 9\.", "it was 19."),
    "a lesson's figure": lambda r: swap(r.folder / "KNOWHOW.md", "supported: 4,", "supported: 8,"),
    # Sources and findings
    "a snapshot's text": lambda r: swap(source_file(r, "page"), r"3\.5%", "0.5%"),
    "a snapshot's title": lambda r: swap(source_file(r, "page"), '"title": "', '"title": "Not '),
    "a snapshot's text and hash": rehashed,
    "a snapshot's origin": lambda r: swap(source_file(r, "paper"), "docs/paper", "nature/paper"),
    "a copy marked as verified": lambda r: swap(
        source_file(r, "supplied"), '"state": "supplied"', '"state": "verified"'
    ),
    "a deleted source": lambda r: gone(source_file(r, "paper")),
    "an attestation": lambda r: swap(research_file(r, "attestations/*"), "attested.ex", "other.ex"),
    "a quote": lambda r: swap(finding_file(r, "web"), r"(quote: .*)3\.5", r"\g<1>7.5"),
    "a quote as it is shown": lambda r: swap(finding_file(r, "web"), r"(> .*)3\.5", r"\g<1>7.5"),
    "a result as it is shown": lambda r: swap(finding_file(r, "table"), "; 4, 95", "; 8, 95"),
    "a grade": lambda r: swap(finding_file(r, "asserted"), "evidence: LOW", "evidence: CONFIRMED"),
    "a claim's number": lambda r: swap(finding_file(r, "web"), r"(Claim\n\n.*)3\.5", r"\g<1>35"),
    "another verdict cited": lambda r: swap(finding_file(r, "thread"), "#2", "#1"),
    "broken front matter": lambda r: swap(finding_file(r, "web"), "status: open", "status: [open"),
    "a sealed finding's status": lambda r: swap(finding_file(r, "bare"), ": open", ": refuted"),
    "a deleted finding": lambda r: (
        gone(finding_file(r, "web")) and research_file(r, "candidates/list-queue.md")
    ),
    # Surveys, sessions and syntheses
    "a survey's answer": lambda r: swap(survey(r, "REPORT.md"), "It held", "It never held"),
    "a survey's quote": lambda r: swap(survey(r, "REPORT.md"), "whole night", "whole week"),
    "a dropped statement hidden": lambda r: swap(survey(r, "DROPPED.md"), "- It loses.*", ""),
    "a survey's journal": lambda r: swap(survey(r, "journal.jsonl"), "whole night", "whole week"),
    "a survey's journal cut": lambda r: keep_lines(survey(r, "journal.jsonl"), lambda x: x[:-3]),
    "a survey's last line": lambda r: keep_lines(survey(r, "journal.jsonl"), lambda x: x[:-1]),
    "a survey's journal deleted": lambda r: gone(survey(r, "journal.jsonl")),
    "a session's grade": lambda r: swap(research_file(r, "sessions/*.md"), "REASONED", "CONFIRMED"),
    "a synthesis": lambda r: swap(planning(r, "research/synthesis/*.md"), "4,200", "42,000"),
    "a synthesis's journal": lambda r: gone(planning(r, "research/synthesis/runs/*/*")),
    # The decision
    "a weight": lambda r: swap(
        research_file(r, "*/decision-criteria.md"), r"Ease \| 2", "Ease | 9"
    ),
    "a weight in both files": weight_in_both_files,
    "a score": lambda r: swap(research_file(r, "candidates/list-queue.md"), "4/10", "9/10"),
    "a claim's result": lambda r: swap(research_file(r, "candidates/list-queue.md"), ": N", ": Y"),
    "a deleted candidate": lambda r: gone(research_file(r, "candidates/list-queue.md")),
    "a deleted review": lambda r: gone(research_file(r, "*/peer-review.md")),
    "the decision": lambda r: swap(research_file(r, "DECISION.md"), "Use the ring", "Use the list"),
    "who was chosen": lambda r: swap(research_file(r, "DECISION.md"), r"\*\* Ring", "** List"),
    "a deleted DECISION.md": lambda r: gone(research_file(r, "DECISION.md")),
    "a total in the seal": lambda r: swap(research_file(r, "*/*-seal.json"), "79.0", "97.0"),
    "a deleted seal": lambda r: gone(research_file(r, "*/*-seal.json")),
    "a deleted research.json": lambda r: gone(research_file(r, "research.json")),
    "the list of what was written": lambda r: swap(research_file(r, "written.txt"), "1", "99"),
    "the matrix": lambda r: swap(research_file(r, "*/scoring-matrix.md"), r"\*\*47", "**74"),
    "the brief": lambda r: swap(research_file(r, "BRIEF.md"), "1 CONFIRMED", "7 CONFIRMED"),
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_is_caught_in_its_file(rich, kind):
    edited = EDITS[kind](rich)
    found = problems(rich)
    assert relative(rich, edited) in found
    assert not [each for each in found.values() if "not in a form" in each.message]


def test_what_a_person_may_have_meant_to_delete_is_said_and_fails_nothing(rich):
    before = audit(rich.store).unchecked
    (rich.folder / ".planning/DEAD-ENDS.md").write_text("")
    gone(rich.folder / "KNOWHOW.md")
    gone(thread_file(rich, "paused", "thread.json"))
    gone(thread_file(rich, "compare", "HYPOTHESES.md"))
    gone(*rich.folder.glob(".planning/research/synthesis/*.md"))
    found = audit(rich.store)
    said = {each.path.rpartition("/")[2] for each in found.unchecked if each not in before}
    assert said == {"DEAD-ENDS.md", "KNOWHOW.md", "thread.json", "HYPOTHESES.md", "journal.jsonl"}
    assert found.ok


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_deleted_report_is_said_if_the_record_shows_that_it_was_written(rich, is_listed):
    before = audit(rich.store).unchecked
    implied = {thread_file(rich, "compare", "PAPER.md"), research_file(rich, "*/scoring-matrix.md")}
    listed = {rich.store.threads.with_name("PORTFOLIO.md"), research_file(rich, "BRIEF.md")}
    for path in implied | listed:
        gone(path)
    if is_listed:
        shutil.rmtree(thread_file(rich, "compare", "figures"))
    else:
        gone(rich.store.threads.with_name("written.txt"))
        gone(research_file(rich, "written.txt"))
    found = audit(rich.store)
    said = {each.path for each in found.unchecked if each not in before}
    assert said == {relative(rich, each) for each in (implied | listed if is_listed else implied)}
    assert found.ok


def test_a_paper_of_format_1_passes_and_a_pointer_stands_for_its_figure(rich):
    before = audit(rich.store).unchecked
    pointer = "version https://git-lfs.github.com/spec/v1\r\noid sha256:{}\r\nsize 9\r\n"
    redrawn(rich, lambda png: pointer.format(hashlib.sha256(png).hexdigest()).encode())
    found = audit(rich.store)
    assert (found.ok, found.unchecked) == (True, before)
    paper = thread_file(rich, "compare", "PAPER.md")
    everywhere(paper, r"format 2(, journal \w+), drawer .*, text", r"format 1\1, text")
    found = audit(rich.store)
    assert (found.ok, found.unchecked) == (True, before)
    everywhere(paper, r"<!-- findout paper.*", "")
    found = audit(rich.store)
    said = {each.path.rpartition("/")[2] for each in found.unchecked if each not in before}
    assert (found.ok, said) == (True, {"estimates.png", "trials.png"})


def test_a_problem_names_all_that_rests_on_it_and_blames_nothing_else(rich):
    swap(source_file(rich, "paper"), "4,200", "5,200")
    (problem,) = audit(rich.store).problems
    assert set(problem.affects) == {
        f"finding:{rich.findings['confirmed']}",
        f"synthesis:{rich.synthesis}",
        "candidate:ring-queue",
        "decision:decision",
    }


@pytest.mark.parametrize(
    "kind", ["a trial's value", "a forged run", "a deleted thread that is cited"]
)
def test_a_damaged_thread_takes_down_what_cites_it(rich, kind):
    path = relative(rich, EDITS[kind](rich))
    affected = problems(rich)[path].affects
    assert {f"finding:{rich.findings['thread']}", "decision:decision"} <= set(affected)
    assert f"finding:{rich.findings['table']}" not in affected


def test_one_damaged_file_hides_no_other(rich):
    paths = [
        journal(rich),
        source_file(rich, "page"),
        finding_file(rich, "bare"),
        report(rich, "model"),
    ]
    paths += [research_file(rich, name) for name in ("*/*-seal.json", "sessions/session-*.json")]
    for path in paths:
        path.write_bytes(b"\0\xff[" * 9 + b"\n{}\n")
    later = swap(thread_file(rich, "model", "experiments/1/result.json"), "supported", "refuted")
    assert {relative(rich, path) for path in (*paths, later)} <= problems(rich).keys()


REPORTS = """
    .planning/research/threads/which-*/FINDING.md .planning/research/threads/which-*/PAPER.md
    .planning/research/threads/do-*/FINDING.md .planning/research/threads/what-makes-*/FINDING.md
    .planning/research/threads/which-*/thread.json .planning/research/threads/which-*/THREAD.md
    .planning/research/threads/which-*/HYPOTHESES.md .planning/research/threads/which-*/TAKEAWAYS.md
    .planning/research/threads/which-*/experiments/2/result.json
    .planning/research/threads/do-*/experiments/1/result.json
    .planning/research/PORTFOLIO.md .planning/research/synthesis/*.md
    .research/surveys/*/REPORT.md .research/sessions/*.md .research/DECISION.md
    .research/evaluations/scoring-matrix.md .research/BRIEF.md .research/REPORT.md
"""
# The day of writing, the imprint, and what a portfolio says of a thread that had not finished.
NOT_FROM_THE_RECORD = r"Generated \S+|<!-- findout .*|.*\| paused \|.*|(?s:## Next.*)|topic_id.*"


@pytest.mark.parametrize("pattern", REPORTS.split())
def test_every_number_in_a_report_is_checked(rich, pattern):
    (path,) = rich.folder.glob(pattern)
    _without_what_it_does_not_need(rich, path)
    assert relative(rich, path) not in problems(rich)
    text, missed = path.read_text("utf-8"), []
    masked = re.sub(NOT_FROM_THE_RECORD, lambda match: " " * len(match[0]), text)
    numbers = list(re.finditer(r"(?<![\w.])\d+(?:[.,]\d+)*(?![\w])", masked))
    for number in numbers:
        at = number.start()
        path.write_text(f"{text[:at]}{int(text[at]) % 9 + 1}{text[at + 1 :]}", "utf-8")
        if relative(rich, path) not in problems(rich):
            missed.append(text[max(0, at - 40) : number.end()])
    assert numbers
    assert not missed


def _without_what_it_does_not_need(rich, path):
    """Only for speed."""
    threads = rich.store.threads
    needed = [threads / rich.threads[name] for name in ("compare", "table", "measure")]
    if rich.folder / ".planning" in path.parents:
        for name in ("findings", "surveys", "sessions", "candidates", "research.json"):
            gone(research_file(rich, name))
    if path.name == "PORTFOLIO.md":
        return
    if path.name not in ("BRIEF.md", "REPORT.md") or "surveys" in path.parts:
        needed = []
    for folder in set(threads.iterdir()) - {*needed, *path.parents}:
        gone(folder)
