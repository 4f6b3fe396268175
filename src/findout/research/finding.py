"""FINDING.md: written by code from the journal, and as full for a negative result as for any."""

from collections.abc import Iterator

from findout.lab.experiment import recorded_trials
from findout.lab.trials import Trial
from findout.lab.verdict import Verdict, figure
from findout.research.change.progress import conclusion_of, progress_of
from findout.research.change.search import HOLDOUT, SCREENING_WINS, Search
from findout.research.change.words import ending_of, search_lines
from findout.research.history import History, Iteration
from findout.research.steering.files import steering_lines
from findout.research.wording import caveat_lines, ending_in_words, evidence_lines
from findout.store.files import json_text
from findout.store.markdown import fenced, inline, table
from findout.store.text import count, one_line

_TRIALS_SHOWN = 40


def finding_text(history: History) -> str:
    return "\n\n".join(_blocks(history)) + "\n"


def summary_text(history: History) -> str:
    """What later threads may be grounded on: the verdicts in words, without the trials."""
    parts = [f"# Finding: {one_line(history.brief.question)}"]
    for iteration, verdict in history.judged:
        lines = (verdict.reason, *evidence_lines(verdict)[:2], *caveat_lines(verdict))
        parts.append(
            one_line(
                f"{verdict.verdict.capitalize()}: {iteration.hypothesis.statement}. "
                f"{' '.join(lines)}"
            )
        )
    if progress := progress_of(history):
        parts.append(one_line(" ".join(search_lines(progress))))
    return "\n\n".join(parts) + "\n"


def _bullets(*lines: str) -> str:
    return "\n".join(f"- {line}" for line in lines or ["(none)"])


def _blocks(history: History) -> Iterator[str]:
    judged, ending = history.judged, history.ending or conclusion_of(history)
    progress = progress_of(history)
    yield f"# Finding: {inline(history.brief.question)}"
    yield _bullets(
        f"**thread:** {history.id}", f"**verdict:** {ending}", f"**iterations:** {len(judged)}"
    )
    yield ending_of(progress, ending) or ending_in_words(
        ending, [verdict for _, verdict in judged], history.max_iterations
    )
    if progress:
        yield _bullets(*map(inline, search_lines(progress)))

    yield "## Supported hypothesis"
    supported = [(each, verdict) for each, verdict in judged if verdict.verdict == "supported"]
    for each, verdict in supported:
        yield f"**h{each.number}:** {inline(each.hypothesis.statement)} ({verdict.measured})"
    if not supported:
        yield "None."

    yield "## Hypothesis ledger"
    yield _bullets(
        *(
            f"**h{each.number}** [{each.verdict.verdict if each.verdict else 'open'}] \u2014 "
            f"{inline(each.hypothesis.statement)}"
            for each in history.iterations
        )
    )
    yield "## Method & metric"
    yield from _method(history)
    yield "## Results"
    for each, verdict in judged:
        yield from _result(history, each, verdict)
    if progress and progress.holdout:
        yield f"### Held-out evaluation, {progress.holdout.verdict}"
        yield _trial_table(recorded_trials(history.journal, HOLDOUT))

    yield "## Takeaways"
    yield _bullets(
        *(
            f"_(iter {each.number}, {each.takeaway.kind})_ {inline(each.takeaway.content)}"
            + (" (the model's words, not checked)" if each.takeaway.by == "model" else "")
            for each, _ in judged
            if each.takeaway
        )
    )
    yield "## Open questions"
    yield _bullets(*_open_questions(history))
    yield "## Record"
    yield _bullets(*_record(history))


def _method(history: History) -> Iterator[str]:
    frame = history.frame
    if frame is None or history.design is None:
        yield "No experiment was designed."
        return
    proposer = "a plan" if history.brief.plan else "a model"
    search = history.brief.change
    yield (
        f"A {'change' if search else history.design} design in {frame.mode} mode, proposed by "
        f"{proposer}. Supported means "
        f"{inline(frame.contract.in_words(history.design))}. The contract was frozen before the "
        f"first trial, and its alpha of {frame.contract.alpha:g} is shared by "
        f"{count(frame.experiments, 'experiment')}.{added_iterations(history)}"
    )
    yield fenced(json_text(frame.contract.model_dump(mode="json", exclude_none=True)), "json")
    if search:
        yield from search_method(search)


def added_iterations(history: History) -> str:
    added = history.max_iterations - history.brief.max_iterations
    said = f" A person later added {added} more, which shared the alpha that was still unspent."
    return said if added else ""


def search_method(search: Search) -> Iterator[str]:
    yield (
        f"The search started from commit {search.base}, and could edit "
        f"{inline(', '.join(search.edit))}. Each change was compared with the best before it."
    )
    if search.screen:
        yield (
            f"A change was stacked after {SCREENING_WINS} screening wins, which count toward no "
            "verdict. The stack was then tested once against the original, on fresh seeds."
        )
    yield fenced("\n".join(f"{name}: {line}" for name, line in search.commands.items()))


def _result(history: History, iteration: Iteration, verdict: Verdict) -> Iterator[str]:
    procedure = iteration.procedure
    assert procedure
    yield f"### h{iteration.number}, {verdict.verdict}: {inline(iteration.hypothesis.statement)}"
    lines = [f"Reason: {verdict.reason}", *evidence_lines(verdict)]
    lines += [f"Caveat: {caveat}" for caveat in caveat_lines(verdict)]
    if iteration.hypothesis.rationale:
        lines.append(f"Rationale, as proposed: {iteration.hypothesis.rationale}")
    shown = {
        each.id: f" ({each.title}{f', page {each.page}' if each.page else ''})"
        for each in history.passages
    }
    lines += [f"Suggested by {name}{shown.get(name, '')}" for name in iteration.hypothesis.cites]
    yield _bullets(*map(inline, lines))
    if procedure.table:
        yield fenced(procedure.table.model_dump_json(exclude_defaults=True), "json")
    if history.brief.change:
        if history.diff_path(iteration.number).exists():
            yield f"The patch is `experiments/{iteration.number}/change.diff`."
        if trials := recorded_trials(history.journal, iteration.number):
            yield _trial_table(trials)
    elif procedure.commands:
        folder = history.scripts_folder(iteration.number, iteration.repairs)
        yield f"The scripts are in `experiments/{folder.name}/`."
        yield fenced("\n".join(f"{arm}: {line}" for arm, line in procedure.commands.arms.items()))
        yield _trial_table(recorded_trials(history.journal, iteration.number))


def _trial_table(trials: list[Trial]) -> str:
    paired = any("baseline" in trial.runs for trial in trials)
    columns = ["trial", "seed", *(["baseline", "candidate"] if paired else []), "judged"]
    rows = []
    for number, trial in enumerate(trials[:_TRIALS_SHOWN], 1):
        runs = (trial.runs.get("baseline"), trial.runs.get("candidate")) if paired else ()
        arms = ["" if run is None or run.value is None else figure(run.value) for run in runs]
        judged = "over cases" if trial.value is None else figure(trial.value)
        if trial.failure:
            judged = f"failed: {trial.failure.cause}"
        rows.append([str(number), str(trial.seed), *arms, judged])
    more = f"\n\nThe journal has all {len(trials)} trials." if len(trials) > _TRIALS_SHOWN else ""
    return table(columns, rows) + more


def _open_questions(history: History) -> Iterator[str]:
    for iteration in history.iterations:
        if iteration.verdict is None:
            yield f"h{iteration.number} was never run."
        elif iteration.verdict.verdict == "inconclusive":
            yield f"h{iteration.number} is undecided. {inline(iteration.verdict.reason)}"
    planned = history.brief.plan.hypothesis if history.brief.plan else ()
    for untried in planned[len(history.iterations) :]:
        yield f"Not tried: {inline(untried.statement)}"


def _record(history: History) -> Iterator[str]:
    journal = history.journal
    if data := journal.find("data"):
        yield f"**data:** {inline(history.brief.data or '')} (SHA-256 `{data['sha256']}`)"
    for gate in journal.all("gate"):
        decision = f"{'approved' if gate['approved'] else 'rejected'} ({gate['how']})"
        where = f", sandbox {gate['covers']['sandbox']}" if gate["gate"] == "execute" else ""
        yield f"**{gate['gate']} gate:** {'off' if gate['gate_off'] else decision}{where}"
    yield from steering_lines(history)
    for failure in journal.all("teardown_failed"):
        yield f"**teardown failed:** {inline(failure['why'])}"
    yield f"**journal:** {len(journal.entries)} entries, the last with hash `{journal.head}`"
