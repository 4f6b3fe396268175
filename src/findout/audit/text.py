"""An audit in words."""

from collections.abc import Iterator

from findout.audit.results import Audit, Refetched, Remark, Rerun
from findout.store.text import count, one_line

_MOST_AFFECTED = 8
_MOST_UNCHECKED = 20
_NOUNS = {"data": "data set", "refetch": "live source"}


def audit_lines(audit: Audit, *, in_full: bool = False) -> Iterator[str]:
    if audit.pending:
        yield from (audit.pending["shown"], "")
    if audit.reruns and not audit.pending:
        yield from ("Run again:", *map(_rerun, audit.reruns), "")
    if audit.refetched:
        yield from ("Read again:", *map(_refetched, audit.refetched), "")
    if audit.unchecked:
        shown = audit.unchecked if in_full else audit.unchecked[:_MOST_UNCHECKED]
        yield "Unchecked (neither passed nor failed):"
        yield from (line for each in shown for line in _remark(each))
        if more := len(audit.unchecked) - len(shown):
            yield f"  And {more:,} more, which --all lists."
        yield ""
    if audit.problems:
        yield from ("Problems:", *(line for each in audit.problems for line in _remark(each)), "")
    if audit.counts:
        kinds = (count(many, _NOUNS.get(kind, kind)) for kind, many in sorted(audit.counts.items()))
        yield f"Checked: {', '.join(kinds)}."
    outcome = "Passed" if audit.ok else "Failed" if audit.problems else "Paused"
    problems = count(len(audit.problems), "problem") if audit.problems else "no problems"
    yield f"{outcome}: {problems}, {audit.checked:,} checked, {len(audit.unchecked):,} unchecked."
    if audit.pending:
        yield "Nothing was run again. A person approves that at a terminal; in CI, add --no-gates."


def _remark(remark: Remark) -> Iterator[str]:
    yield from (f"  {one_line(remark.path)}", f"    {remark.message}")
    if remark.affects:
        names = [each.replace("decision:", "").replace(":", " ", 1) for each in remark.affects]
        more = f" and {len(names) - _MOST_AFFECTED:,} more" * (len(names) > _MOST_AFFECTED)
        yield f"    Affects: {one_line(', '.join(names[:_MOST_AFFECTED]))}{more}"


def _rerun(each: Rerun) -> str:
    said = f"was {each.recorded}; now {each.again}" if each.again else each.why
    changed = " (its folder's files have changed)" * (each.same_code is False)
    return "  " + one_line(f"{each.outcome}: {each.verdict}, {said}{changed}")


def _refetched(each: Refetched) -> str:
    remarks = [f"{count(len(each.gone), 'quote')} gone"] * bool(each.gone)
    remarks += {True: ["RETRACTED"], False: ["not retracted"], None: []}[each.retracted]
    return "  " + one_line(", ".join((f"{each.outcome}: {each.origin}", *remarks)))
