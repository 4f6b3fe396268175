"""The paper's sections, which are GRD's."""

from collections.abc import Iterable, Iterator

from findout.lab.verdict import Verdict
from findout.research.change.progress import conclusion_of, empty_turns, progress_of
from findout.research.change.words import ending_of, named, search_lines
from findout.research.finding import added_iterations, search_method
from findout.research.grd import ONE_RUN
from findout.research.history import History, Iteration
from findout.research.paper.figures import Chart
from findout.research.paper.screen import Screen
from findout.research.wording import caveat_lines, ending_in_words, evidence_lines
from findout.store.markdown import fenced, inline, table
from findout.store.text import count, shorten

_MODES = {
    "test": "tested one claim, up to the first conclusive verdict",
    "search": "searched for an approach that meets the goal",
    "all": "judged every hypothesis",
}


class Paper:
    def __init__(self, history: History, charts: list[Chart]) -> None:
        self._history, self._charts = history, charts
        self._screen, self._progress = Screen(history), progress_of(history)
        self._empty = empty_turns(history)
        self._iterations = [each for each in history.iterations if each.number not in self._empty]
        self._judged = [(each, each.verdict) for each in self._iterations if each.verdict]
        self._sources = list(dict.fromkeys(each.source for each in history.passages))

    def text(self) -> str:
        # Written in this order, so that Limitations can count what the others left out.
        sections = {
            "Abstract": self._abstract(),
            "Introduction": self._introduction(),
            "Related Work": self._related_work(),
            "Method": self._method(),
            "Results": self._results(),
            "Discussion": self._discussion(),
            "Limitations": self._limitations(),
            "Future Work": self._future_work(),
            "References": self._references(),
        }
        blocks = [f"# {inline(self._history.brief.question)}"]
        for heading, section in sections.items():
            blocks += [f"## {heading}", *section]
        return "\n\n".join(blocks) + "\n"

    def _claim(self, iteration: Iteration) -> str:
        return inline(self._screen.claim(iteration))

    @property
    def _goal(self) -> str:
        frame = self._history.frame
        return inline(frame.contract.in_words(self._history.design)) if frame else "not recorded"

    @property
    def _overruled(self) -> str:
        """The changes that the held-out evaluation did not confirm, if there are any."""
        progress = self._progress
        return named(progress.kept) if progress and progress.fails_holdout else ""

    @property
    def _is_screened(self) -> bool:
        return bool(self._history.brief.change and self._history.brief.change.screen)

    def _abstract(self) -> Iterator[str]:
        history, verdicts = self._history, [verdict for _, verdict in self._history.judged]
        ending = history.ending or conclusion_of(history)
        said = ending_of(self._progress, ending) or ending_in_words(
            ending, verdicts, history.max_iterations
        )
        yield (
            f"The goal was {self._goal}. After {count(len(self._judged), 'experiment')} the thread "
            f"ended **{ending}**. {said}"
        )
        decisive = [
            f"**h{each.number}**, {verdict.verdict}: {self._claim(each)} ({_measured(verdict)})"
            for each, verdict in self._judged
            if verdict.verdict == ending
        ]
        decisive += map(inline, search_lines(self._progress) if self._progress else ())
        yield from [_bullets(decisive)] if decisive else ()

    def _introduction(self) -> Iterator[str]:
        by = "a plan" if self._history.brief.plan else "a model"
        yield f"The hypotheses came from {by}, and code gave every verdict."
        lines = []
        for each in self._iterations:
            rationale = inline(self._screen.prose(each.hypothesis.rationale))
            why = f" _Rationale, as proposed:_ {rationale}" if rationale else ""
            lines.append(f"**h{each.number}:** {self._claim(each)}{self._markers(each)}{why}")
        yield _bullets(lines or ["No hypothesis was stated."])

    def _markers(self, iteration: Iteration) -> str:
        cited = {p.source for p in self._history.passages if p.id in iteration.hypothesis.cites}
        return "".join(f" [{at}]" for at, name in enumerate(self._sources, 1) if name in cited)

    def _related_work(self) -> Iterator[str]:
        if not self._sources:
            yield "The record holds no passage from the library, so no earlier work is cited."
            return
        yield "The thread was grounded on these passages. They are context, and decided no verdict."
        yield _bullets(
            f'"{inline(shorten(each.text, 400))}" [{self._sources.index(each.source) + 1}]'
            + (f", page {each.page}" if each.page else "")
            for each in self._history.passages
        )

    def _method(self) -> Iterator[str]:
        history, frame = self._history, self._history.frame
        if frame is None or history.design is None:
            yield "The record holds no contract."
            return
        did = _MODES.get(frame.mode, f"ran in {frame.mode} mode")
        design = "change" if history.brief.change else history.design
        yield f"The thread {did}, with a {design} design. Supported means {self._goal}."
        if history.brief.change:
            yield from search_method(history.brief.change)
        if any(ONE_RUN in verdict.labels for _, verdict in self._judged):
            yield "GRD judged each of its iterations by one run, against a goal of its own."
        if any(ONE_RUN not in verdict.labels for _, verdict in self._judged):
            yield (
                "findout froze the contract before its first trial. An alpha of "
                f"{frame.contract.alpha:g} bounds the chance of any wrong verdict, and is shared "
                f"by {count(frame.experiments, 'experiment')}.{added_iterations(history)}"
            )
        if self._empty:
            turns = count(len(self._empty), "turn")
            yield f"The agent changed nothing in {turns}, which are not listed."
        if frame.contract.same:
            yield f"Both arms had to agree on {inline(', '.join(frame.contract.same))}."
        if data := history.journal.find("data"):
            yield f"The data was {inline(history.brief.data or '')} (SHA-256 `{data['sha256']}`)."

    def _results(self) -> Iterator[str]:
        rows = []
        for each in self._iterations:
            verdict = each.verdict
            measured = (verdict.verdict, verdict.measured, f"{verdict.trials:,}") if verdict else ()
            outcome = measured or ("not judged", "", "")
            rows.append([f"h{each.number}", self._claim(each), *outcome])
        yield table(["", "Hypothesis", "Verdict", "Estimate", "Trials or rows"], rows)
        for at, chart in enumerate(self._charts, 1):
            yield f"![Figure {at}]({chart.file})"
            yield f"**Figure {at}.** {inline(chart.caption)}"
        for each, verdict in self._judged:
            yield f"### h{each.number}, {verdict.verdict}"
            yield _bullets(map(inline, (verdict.reason, *evidence_lines(verdict))))
            if self._progress:  # both arms run the one command that Method gives
                continue
            if each.procedure and (commands := each.procedure.commands):
                yield fenced("\n".join(f"{arm}: {line}" for arm, line in commands.arms.items()))
            elif each.procedure and (spec := each.procedure.table):
                yield fenced(spec.model_dump_json(exclude_defaults=True), "json")

    def _discussion(self) -> Iterator[str]:
        outcomes = {
            "supported": "Met the goal",
            "refuted": "Missed the goal, which does not show that the opposite holds",
            "inconclusive": "Settled nothing, either way",
        }
        lines = [
            f"{meaning}: {_names(group)}."
            for outcome, meaning in outcomes.items()
            if (group := [each for each, verdict in self._judged if verdict.verdict == outcome])
        ]
        if self._progress and (held := self._progress.holdout):
            meaning = "did not confirm" if self._overruled else "confirmed"
            lines.append(
                f"The held-out evaluation {meaning} what was kept ({named(self._progress.kept)}). "
                f"It was {held.verdict}: {held.measured}."
            )
        for each, _ in self._judged:
            said = each.takeaway.content if each.takeaway and each.takeaway.by == "model" else ""
            if kept := self._screen.prose(said):
                lines.append(f"The model's reading of h{each.number}, untested: {inline(kept)}")
        yield _bullets(lines or ["Nothing was judged."])

    def _limitations(self) -> Iterator[str]:
        history = self._history
        by_caveat: dict[str, list[Iteration]] = {}
        for each, verdict in self._judged:
            for caveat in caveat_lines(verdict):
                by_caveat.setdefault(caveat, []).append(each)
        lines = [f"{_names(group)}: {inline(caveat)}" for caveat, group in by_caveat.items()]
        lines.append(
            "A verdict is about these commands and this data, as they ran here. Code does not "
            "check that an experiment is a fair test of its hypothesis's words."
        )
        if history.frame and history.frame.mode != "test" and len(self._judged) > 1:
            lines.append(
                "An estimate that is picked as the best of several tends to be too favourable."
            )
        if self._progress and self._progress.kept and not self._progress.holdout:
            lines.append("No held-out evaluation has checked the changes that were kept.")
        if self._overruled:
            lines.append(
                f"{self._overruled}: Not confirmed by the held-out evaluation, so the gain may "
                "fit only the evaluation that the search used."
            )
        if repaired := [each for each, _ in self._judged if each.repairs]:
            lines.append(f"{_names(repaired)}: The script failed, and was repaired by the model.")
        if repeats := len(history.journal.all("turned_back")):
            lines.append(f"Turned back unrun, as already refuted: {count(repeats, 'proposal')}.")
        if left_out := self._screen.left_out:
            lines.append(
                "Left out of the proposer's prose, for a number or citation that the record does "
                f"not bear out: {count(left_out, 'sentence')}."
            )
        yield _bullets(lines)

    def _future_work(self) -> Iterator[str]:
        lines = []
        if self._overruled:
            lines.append(f"Find why the held-out evaluation did not confirm {self._overruled}.")
        stacked = self._progress.kept if self._progress and self._is_screened else ()
        if len(stacked) > 1:
            lines.append(f"Test {named(stacked)} one at a time: only their stack was tested.")
        for each in self._iterations:
            if each.number in stacked:
                continue
            if each.verdict is None:
                lines.append(f"Run h{each.number}, which was never judged.")
            elif each.verdict.verdict == "inconclusive":
                lines.append(f"Settle h{each.number}, which is undecided.")
            elif each.verdict.verdict == "supported" and not self._overruled:
                how = "with repeats" if ONE_RUN in each.verdict.labels else "on other inputs"
                lines.append(f"Confirm h{each.number} {how}.")
        planned = self._history.brief.plan.hypothesis if self._history.brief.plan else ()
        lines += [f"Try: {inline(each.statement)}" for each in planned[len(self._iterations) :]]
        yield _bullets(lines or ["The record leaves no hypothesis open."])

    def _references(self) -> Iterator[str]:
        shown = {each.source: each for each in self._history.passages}
        for at, each in enumerate((shown[name] for name in self._sources), 1):
            about = f"{each.title}. {each.origin} ({each.standing}; {each.source})"
            yield f"[{at}] {inline(about)}"
        yield f"The record is the thread {inline(self._history.id)}."


def _measured(verdict: Verdict) -> str:
    return verdict.measured + (", from one run" if ONE_RUN in verdict.labels else "")


def _names(iterations: list[Iteration]) -> str:
    return ", ".join(f"h{each.number}" for each in iterations)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
