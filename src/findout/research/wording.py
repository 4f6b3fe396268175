"""Sentences about a thread that the terminal, the server and FINDING.md all use."""

from findout.lab.table.words import account_lines
from findout.lab.verdict import Verdict, figure
from findout.research.history import Ending
from findout.store.text import count


def ending_in_words(ending: Ending, verdicts: list[Verdict], max_iterations: int) -> str:
    def named(outcome: str) -> list[str]:
        return [f"h{at}" for at, each in enumerate(verdicts, 1) if each.verdict == outcome]

    if ending == "abandoned":
        return "The thread was abandoned, so the question is still open."
    if ending == "supported":
        doubts = [
            doubt for each in verdicts if each.verdict == "supported" for doubt in each.doubts
        ]
        unless = f", but see its caveats ({', '.join(dict.fromkeys(doubts))})" if doubts else ""
        return f"The evidence supports {', '.join(named('supported'))}{unless}."
    if ending == "refuted":
        return "The target was clearly missed. That does not show that the opposite claim holds."
    extent = f"within the limit of {count(max_iterations, 'iteration')}"
    if len(verdicts) < max_iterations:
        extent = f"in {len(verdicts)} of at most {count(max_iterations, 'iteration')}"
    return (
        f"Nothing was supported {extent}: "
        f"{len(named('refuted'))} refuted, {len(named('inconclusive'))} inconclusive."
    )


def evidence_lines(verdict: Verdict) -> list[str]:
    """All that was measured, beyond the reason."""
    details = verdict.details
    lines = account_lines(details) if "claim" in details else []
    if verdict.estimate is None:
        return lines
    over = {"seeds": count(verdict.trials, "seed"), "cases": count(details.get("cases", 0), "case")}
    lines.insert(
        min(1, len(lines)),
        f"Estimate {verdict.measured} ({verdict.test}, over {over.get(verdict.over, 'rows')}).",
    )
    if "replication" in details:
        lines.append(
            f"Written again, the analysis gave {figure(details['replication']['second'])}."
        )
    if "wins" in details:
        lines.append(
            f"Mean {figure(details['mean'])}, worst {figure(details['worst'])}. "
            f"Up to {details['unseen_share']:.0%} of runs could be worse than any seen, or better."
        )
    if details.get("smallest_detectable"):
        lines.append(
            f"The smallest detectable effect is about {figure(details['smallest_detectable'])}."
        )
    return lines


def caveat_lines(verdict: Verdict) -> list[str]:
    why = verdict.details.get("input")
    return [
        f"{caveat[:-1]}, because {why}." if label == "input_unchecked" and why else caveat
        for label, caveat in zip(verdict.labels, verdict.caveats, strict=True)
    ]
