"""What a decision wrote: its seal, DECISION.md, the scoring matrix, the brief and the report."""

import re
from contextlib import suppress
from functools import partial

from findout.audit.casebook import Casebook
from findout.audit.findings import cited_finding
from findout.audit.graph import Node
from findout.audit.reports import check_still_there, check_summary, check_text, differences, text_of
from findout.decision import criteria, documents, gates, record
from findout.decision.candidates import score_in
from findout.decision.operations import MATRIX
from findout.decision.record import Decided, Seal
from findout.decision.scoring import Matrix, matrix_of, rank
from findout.decision.state import State, attempt
from findout.evidence.policy import settings_path
from findout.store import imprint
from findout.store.errors import FindoutError


def check_record(book: Casebook, state: State, node: Node) -> None:
    path, sealed, project = state.path(record.FILE), state.path(record.SEAL), state.project
    if not path.exists():
        if project.has_reached("decided"):
            book.problem(path, f"The phase is {project.phase}, but it is gone.", node)
        _describe(book, attempt(lambda: matrix_of(state)), None, node)
        return
    node.path = book.path(path)
    with book.checking(path, node):
        decided = record.read_decision(state)
        assert decided
        node.details["decision"] = decided.decision
        if not sealed.exists():
            if decided.top_score:
                book.problem(sealed, "The seal on the decision's evidence is gone.", node)
                return
            node.weaken("unchecked", "It has no seal, so a change to its evidence would not show.")
            book.unchecked(path, node.why, node)
            _describe(book, attempt(lambda: matrix_of(state)), None, node)
            return
        if not project.has_reached("decided"):
            said = f"The phase is {project.phase}, but there is a sealed decision."
            book.problem(settings_path(project.root), said, node)
        seal = None
        with book.checking(sealed, node):
            seal = _checked_seal(book, state, node)
        if seal:
            _describe(book, seal.matrix, seal.chosen, node)
            _check_text(book, state, decided, seal, node)


def _checked_seal(book: Casebook, state: State, node: Node) -> Seal | None:
    seal, path = record.read_seal(state), state.path(record.SEAL)
    assert seal
    book.counts["seal"] += 1
    changes = [each for each in record.changed_since_decision(state) if each != record.FILE]
    # What a later decision has replaced no longer has to stand.
    remark = book.unchecked if state.project.phase == "superseded" else book.problem
    for kind, name in (each.split(" ", 1) for each in changes):
        if kind == "finding" and (found := cited_finding(book, name, path)).state != "missing":
            remark(book.top.root / found.path, "It has changed since the decision.", node)
        elif kind == "candidate":
            file = state.candidate_path(name)
            remark(
                file,
                f"It {'has changed' if file.exists() else 'is gone'} since the decision.",
                node,
            )
    matrix = seal.matrix
    again = rank(matrix.criteria, matrix.candidates).model_dump(mode="json", exclude={"weak"})
    said = [
        f"Its {key} is {theirs}, but its scores give {ours}."
        for key, ours, theirs in differences(again, matrix.to_json())
    ]
    if state.seal and criteria.seal_of(matrix.criteria) != state.seal:
        said.append("Its weights are not those that were locked.")
    files = {
        each.slug: each for each in state.candidates if f"candidate {each.slug}" not in changes
    }
    for each in (c for c in matrix.ranked if c.slug in files):
        given = filter(None, map(score_in, files[each.slug].score_rows))
        now, then = (
            {criteria.key_of(s.criterion): (s.value, s.findings) for s in scores}
            for scores in (given, each.scores)
        )
        said += [f"Its scores for {each.slug} are not the candidate's."] * (now != then)
    for message in said[:1]:
        book.problem(path, message, node)
    return None if said else seal


def _check_text(book: Casebook, state: State, decided: Decided, seal: Seal, node: Node) -> None:
    path, lines = state.path(record.FILE), decided.rationale.split("\n")
    # A note at the end of the file falls in its last section.
    drafts = (
        decided.model_copy(update={"rationale": "\n".join(lines[:kept])})
        for kept in range(len(lines), 0, -1)
    )
    as_sealed = next((each for each in drafts if record.digest_of(each) == seal.decision), None)
    if as_sealed is None:
        book.problem(path, "Its decision or rationale is not the one that was sealed.", node)
        return
    chosen = next((each for each in seal.matrix.candidates if each.slug == seal.chosen), None)
    expected = record.decision_files(state, as_sealed, seal.matrix, chosen)[path]
    dates = (e.get("date") for e in state.project.listed("transitions") if e["phase"] == "decided")
    expected = re.sub(r"(?<=\*\*Date:\*\* ).*", str(next(dates, decided.date)), expected, count=1)
    # With the same fields it is in today's form, and each of them must read as it did.
    fields = [re.findall(r"(?m)^\*\*[\w ]+:\*\*", t) for t in (expected, text_of(path))]
    is_as_worded = fields[0] == fields[1][: len(fields[0])]
    check_text(book, path, expected, text_of(path), node, is_as_worded=is_as_worded)


def _describe(
    book: Casebook, matrix: Matrix | FindoutError, chosen: str | None, node: Node
) -> None:
    if isinstance(matrix, FindoutError):
        return
    node.details |= {"chosen": chosen, "margin": matrix.margin}
    weights = {criteria.key_of(each.name): each.weight for each in matrix.criteria}
    ranked = sorted(matrix.ranked, key=lambda each: each.slug != chosen)
    first = [book.id("candidate", each.slug) for each in ranked]
    node.rests_on.sort(key=lambda name: first.index(name) if name in first else len(first))
    for each in ranked:
        if candidate := book.get("candidate", each.slug):
            candidate.details = {"total": each.total, "rank": each.rank}
            for below in (book.nodes[name] for name in candidate.rests_on):
                if below.kind == "score":
                    below.details = {"weight": weights.get(criteria.key_of(below.title))}


def check_reports(book: Casebook, state: State, node: Node) -> None:
    implied = [state.path(MATRIX)] if state.path(record.SEAL).exists() else []
    check_still_there(book, state.project.folder, implied)
    if (path := state.path(MATRIX)).exists():
        with book.checking(path, node):
            _check_matrix(book, state, node)
    for command in ("brief", "report"):
        if (path := state.path(f"{command.upper()}.md")).exists():
            with book.checking(path, node):
                expected = attempt(partial(_document, state, command, text_of(path)))
                if isinstance(expected, FindoutError):
                    book.unchecked(path, f"It cannot be checked. {expected.message}", node)
                else:
                    check_summary(book, path, expected, f"findout decision {command}", node)


def _document(state: State, command: str, found: str) -> str:
    if command == "report":
        return documents.report_document(state)
    audience = re.search(r"(?m)^\*Generated .*? for: (.*)\*$", found)
    return documents.brief_document(state, audience[1] if audience else "general")


def _check_matrix(book: Casebook, state: State, node: Node) -> None:
    path, seal = state.path(MATRIX), None
    found, digest = imprint.parted(text_of(path))
    if re.search(r"(?m)^Void since ", found) and state.project.listed("criteria_unlocks"):
        return
    with suppress(FindoutError):  # a damaged seal is a problem already
        seal = record.read_seal(state)
    today = attempt(lambda: documents.matrix_document(matrix_of(state)))
    is_todays = isinstance(today, str) and digest == imprint.digest_of(today)
    if seal and gates.is_decided(state) and not is_todays and digest != imprint.digest_of(found):
        then = documents.matrix_document(seal.matrix)
        check_text(book, path, then, found, node, is_as_worded=digest == imprint.digest_of(then))
    elif isinstance(today, FindoutError):
        book.unchecked(path, f"It cannot be checked. {today.message}", node)
    else:
        check_summary(book, path, today, "findout decision matrix", node)
