"""GRD's own FINDING.md, under the caveat that it lacks."""

from findout.research.history import History
from findout.store.markdown import inline
from findout.store.text import read_text


def labelled_finding(history: History) -> str:
    lines = [
        "> GRD stored this thread. Each verdict rests on one run, with no repeats or controls.",
        ">",
        *(
            f"> - **h{each.number}** {verdict.verdict}: {inline(verdict.reason)}"
            for each, verdict in history.judged
        ),
    ]
    path = history.folder / "FINDING.md"
    return "\n".join(lines) + "\n" + (f"\n{read_text(path)}" if path.exists() else "")
