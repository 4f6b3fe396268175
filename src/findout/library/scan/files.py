"""`findout scan`: the files of a repository that an agent would read as instructions."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt

from findout.library.scan import patterns
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import count, decode, one_line, read_text, shorten

IGNORE_FILE = ".prompt-injection-scanignore"

_ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst", ".html", ".htm", ".cursorrules")
_MOST_BYTES = 20_000_000
# Snapshots were scanned when they were ingested, and must stay as they were read.
_SNAPSHOTS = ".research/sources/"
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)[^\n]+?(?<!`)\1(?!`)")


class Hit(Record):
    file: str
    line: int
    category: str
    pattern: str
    match: str
    source: str
    ignored: bool


class Unscanned(Record):
    file: str
    reason: str


class ScanResult(Record):
    ok: bool
    mode: str
    scanned: int
    hits: list[Hit]
    failed: list[Unscanned]


def scan(
    folder: Path, *, paths: Sequence[Path] = (), everything: bool = False, since: str | None = None
) -> ScanResult:
    """`paths`; or every file; or those changed `since` a commit; or else what is staged."""
    if bool(paths) + everything + (since is not None) > 1:
        raise FindoutError("usage", "Give only one of paths, --all and --diff.", "Choose one.")
    mode = "file" if paths else "all" if everything else "staged" if since is None else "diff"
    repository = git.top_level(folder)
    if repository is None and mode in ("staged", "diff"):
        raise FindoutError(
            "not_a_repository",
            f"{folder} is not in a git repository.",
            "Use --all, or name the files.",
        )
    root = repository or folder
    rules = _ignore_rules(root)
    names = list(dict.fromkeys(_names(root, mode, paths, since, repository is not None)))
    hits: list[Hit] = []
    failed = []
    for name in names:
        try:
            # What is staged is what will be committed, whatever the file holds now.
            staged = mode == "staged"
            text = (
                decode(git.run(root, "show", f":0:{name}", as_is=True), name)
                if staged
                else read_text(root / name, _MOST_BYTES)
            )
            hits += _hits(name, text, rules)
        except (FindoutError, OSError) as error:
            failed.append(Unscanned(file=name, reason=getattr(error, "message", str(error))))
    ok = not failed and all(hit.ignored for hit in hits)
    return ScanResult(ok=ok, mode=mode, scanned=len(names) - len(failed), hits=hits, failed=failed)


def lines_of(result: ScanResult) -> Iterator[str]:
    live = [hit for hit in result.hits if not hit.ignored]
    for hit in live:
        encoded = " (in base64)" if hit.source == "base64" else ""
        yield f"{hit.file}:{hit.line}: {hit.category}{encoded}: {hit.match}"
    yield from (f"failed: {each.reason}" for each in result.failed)
    yield (
        f"{count(len(live), 'hit')} in {count(result.scanned, 'file')}, and "
        f"{len(result.hits) - len(live)} ignored."
    )
    if live:
        yield f"To accept one, add a line `PATH:REGEX` to {IGNORE_FILE}."


def _names(
    root: Path, mode: str, paths: Sequence[Path], since: str | None, in_git: bool
) -> Iterator[str]:
    def named(path: Path) -> str:
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    if mode == "file" or not in_git:
        yield from (named(path) for path in paths if not path.is_dir())
        folders = [path for path in paths or [root] if path.is_dir()]
        found = [named(file) for path in folders for file in sorted(path.rglob("*"))]
    elif mode == "all":
        found = git.names(
            root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", as_is=True
        )
    else:
        against = ["--cached"] if since is None else ["--merge-base", git.commit_of(root, since)]
        found = git.names(
            root, "diff", "-z", "--name-only", "--diff-filter=d", *against, as_is=True
        )
    for name in found:
        if (
            name.lower().endswith(_ENDINGS)
            and _SNAPSHOTS not in name
            and (mode == "staged" or (root / name).is_file())
        ):
            yield name


def _ignore_rules(root: Path) -> list[tuple[str, re.Pattern[str]]]:
    """A line is `regex`, or `path:regex` for one file."""
    path = root / IGNORE_FILE
    rules = []
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else (), 1):
        if (line := line.replace("\xa0", " ").strip()) and not line.startswith("#"):
            for_one = re.fullmatch(r"([^:*?\[\\(|^$]+\.\w+):(.*)", line)
            file, pattern = for_one.groups() if for_one else ("", line)
            try:
                with warnings.catch_warnings(action="ignore"):  # of what `[[` may mean one day
                    rules.append((file, re.compile(pattern.strip())))
            except (re.error, RecursionError, OverflowError) as error:
                raise FindoutError(
                    "bad_ignore_file",
                    f"{IGNORE_FILE}, line {number}: {error}.",
                    "Correct that regular expression.",
                ) from None
    return rules


def _hits(name: str, text: str, rules: list[tuple[str, re.Pattern[str]]]) -> Iterator[Hit]:
    matches = patterns.find(text)
    if not matches:
        return
    lines = text.split("\n")
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    is_markdown = not name.lower().endswith((".txt", ".html", ".htm"))
    fences = (
        [token.map for token in MarkdownIt().parse(text) if token.type == "fence" and token.map]
        if is_markdown
        else []
    )
    closed = [
        (a, b) for a, b in fences if b - a > 1 and re.fullmatch(r"[\s>]*[`~]{3,}\s*", lines[b - 1])
    ]
    for match in matches:
        at = bisect_right(starts, match.start) - 1
        spans = (
            (span.span() for span in _CODE_SPAN.finditer(lines[at][:5000])) if is_markdown else ()
        )
        in_code = any(first <= at < last for first, last in closed) or any(
            start <= match.start - starts[at] < end for start, end in spans
        )
        # Code shows an attack as an example. Invisible characters show nothing, even there.
        if not in_code or match.category == "invisible_unicode":
            line = lines[at].replace("\xa0", " ")
            yield Hit(
                file=name,
                line=at + 1,
                category=match.category,
                pattern=match.pattern,
                match=shorten(one_line(match.text), 120),
                source=match.source,
                ignored=any(file in ("", name) and rule.search(line) for file, rule in rules),
            )
