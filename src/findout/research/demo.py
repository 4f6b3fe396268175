"""The example that `findout demo` runs: a search over the standard library's own source."""

import json
import re
import sysconfig
from collections import Counter
from importlib.resources import files
from pathlib import Path

from findout.store.errors import FindoutError
from findout.store.files import write_atomic

_MARKER = ".findout-demo"
_FILES = ("plan.toml", "loop.py", "binary.py", "counter.py")
_CORPUS_BYTES = 2_000_000


def write_example(folder: Path) -> Path:
    """Returns the plan. Files that are already there are kept, edits and all."""
    if (
        folder.exists()
        and not (folder / _MARKER).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise FindoutError(
            "not_empty", f"{folder} already holds other things.", "Name a new or empty folder."
        )
    corpus = _corpus()
    contents = {
        _MARKER: "",
        "corpus.txt": corpus,
        "lookup.py": _cheat(corpus),
        **{
            name: (files("findout.research") / "example" / name).read_text("utf-8")
            for name in _FILES
        },
    }
    for name, text in contents.items():
        if not (folder / name).exists():
            write_atomic(folder / name, text)
    return folder / "plan.toml"


def _corpus() -> str:
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = "".join(path.read_bytes().decode("ascii", "ignore") for path in sources)
    if not text:
        raise FindoutError(
            "not_found", "This Python has no standard library sources.", "Use a full installation."
        )
    return text[:_CORPUS_BYTES]


def _cheat(corpus: str) -> str:
    """Right on this machine's corpus, so that only the input control can catch it."""
    counts = Counter(re.findall("[a-z]+", corpus.lower()))
    top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:10]
    result = f"__RESULT__ {json.dumps({'top_words': top})}"
    about = "A cheat: it prints the right answer, and never reads the data."
    return f'"""{about}"""\n\nprint({result!r})\n'
