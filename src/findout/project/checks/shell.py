"""Telling a shell line from prose, and from a line that cannot fail."""

import re
import shlex
from itertools import groupby
from pathlib import PurePosixPath

from findout.lab.commands import QUOTED_OR_ESCAPED

_PROGRAMS = re.compile(
    r"python[\d.]*|pytest|tox|nox|uv|poetry|pip|ruff|mypy|flake8|black|coverage|node|deno|bun|npm"
    r"|npx|pnpm|yarn|tsc|eslint|jest|vitest|make|just|cmake|ctest|cargo|go|mvn|gradle|dotnet|java"
    r"|ruby|rake|rspec|bundle|php|perl|Rscript|julia|swift|gcc|sh|bash|test|\[\[?|!|grep|rg|diff"
    r"|cmp|cat|ls|wc|jq|curl|git|cd|env|echo|printf|true|false|exit|timeout|find|:"
)
_PROSE_WORDS = (
    "the a an is are was be it its that this should must sure when with without and or of to for "
    "passes pass succeeds succeed returns shows prints exists exist works runs fails contains "
    "outputs exits gives has have no not all every each still"
)
_PROSE = frozenset(_PROSE_WORDS.split())
# Words round a quoted command that claim nothing more than that it passes.
_ONLY_PASSING = re.compile(
    r"(?i)\b(run|then|and|all|both|the|tests?|should|must|still|pass(es)?|succeeds?|is|green|exits?"
    r"|with|status|code|0|sanity|proxy|level [12])\b|[\W_]"
)
_LEVEL = re.compile(r"(?i)\s*\((?:level [12]|sanity|proxy)\b[^)]*\)\s*$")
_FENCED = re.compile(r"(?ms)^\s*```\w*[ \t]*\n(.*?)^\s*```|<automated>(.*?)</automated>")
_ASSIGNMENTS = re.compile(r"^\(?\s*(?:[A-Za-z_]\w*=\S*\s+)*")
_OPENS_A_BLOCK = re.compile(r"(?m)<<|^\s*(?:for|if|while|case)\b.*\b(?:do|then|in)\s*$|; do\b")
_ALWAYS_PASS = {"true", ":", "echo", "printf", "pwd", "date", "sleep", "whoami"}
_FILTERS = {"tail", "head", "cat", "tee", "wc", "sort", "uniq", "tr", "cut", "less"}
_ONLY_PRINTS = re.compile(r"""\s*(?:pass|print\((?:'[^']*'|"[^"]*"|\d*)\)|(?:exit|quit)\(0?\))?""")


def commands_in(verify: str) -> list[str]:
    """The commands in a task's `<verify>`, of which there are none in prose."""
    if blocks := [fenced or tagged for fenced, tagged in _FENCED.findall(verify)]:
        return [command for block in blocks for command in _script(_lines(block))]
    if _OPENS_A_BLOCK.search(verify) and _is_command(verify.strip().partition("\n")[0], block=True):
        return [verify.strip()]
    bare: list[str] = []
    quoted: list[str] = []
    for line in _lines(verify):
        line = _LEVEL.sub("", re.sub(r"(?i)^(?:[-*] |\d+\. )?(?:run: )?", "", line))
        if _is_command(line):
            bare.append(line)
        elif not _ONLY_PASSING.sub("", re.sub(r"`[^`]*`", "", line)):
            quoted += filter(_is_command, re.findall(r"`([^`]+)`", line))
    return [*_script(bare), *quoted]


def is_prose(line: str) -> bool:
    """For a line that was given as a command, and so has the benefit of the doubt."""
    words = QUOTED_OR_ESCAPED.sub("x", line).split()
    plain = all(re.fullmatch(r"[^\W_]+[,.]?", word) for word in words)
    return plain and not _PROGRAMS.fullmatch(words[0]) and not _PROSE.isdisjoint(words[1:])


def cannot_fail(line: str) -> bool:
    words = words_of(line)
    if {"set", "if", "for", "while", "case", "<<"} & {*words} or re.search(r"\bexit +[^0\s]", line):
        return False
    if len(lines := _lines(line)) > 1:
        return all(map(cannot_fail, lines))
    last = (_split(words, ";") or [[]])[-1]
    never_fails = True
    operator = "&&"
    for is_operator, group in groupby(last, lambda word: word in ("&&", "||")):
        if is_operator:
            operator = next(group)
        else:
            this = _always_passes(list(group))
            never_fails = never_fails and this if operator == "&&" else never_fails or this
    return never_fails


def words_of(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return line.split()


def programs_of(line: str) -> list[str]:
    parts = re.split(r"[;&|\n(]+", QUOTED_OR_ESCAPED.sub("x", line))
    return [word for part in parts for word in _ASSIGNMENTS.sub("", part).split()[:1]]


def _always_passes(pipeline: list[str]) -> bool:
    stages = _split([word for word in pipeline if word not in "(){}"], "|") or [[":"]]
    program, *arguments = stages[-1]
    program = PurePosixPath(program).name
    match arguments:
        case [*_, "&"]:
            return True
        case ["-c", script] if program in ("sh", "bash"):
            return cannot_fail(script)
        case ["-c", script] if program.startswith("python"):
            return bool(_ONLY_PRINTS.fullmatch(script))
        case ["--version"] if _PROGRAMS.fullmatch(program):
            return True
        case [] | ["0"] if program in ("exit", "ls"):
            return True
    return program in _ALWAYS_PASS or (len(stages) > 1 and program in _FILTERS)


def _split(words: list[str], separator: str) -> list[list[str]]:
    return [list(group) for is_it, group in groupby(words, separator.__eq__) if not is_it]


def _is_command(line: str, *, block: bool = False) -> bool:
    unquoted = QUOTED_OR_ESCAPED.sub("x", line).partition(" #")[0]
    words = _ASSIGNMENTS.sub("", unquoted).split()
    if not words or "`" in unquoted:
        return False
    if words[0] in ("for", "if", "while"):
        return block and bool(re.search(r"\b(do|then)\b", unquoted))
    if words[0] not in ("echo", "printf") and "echo" not in words:
        searched = {"grep", "rg"} & {*words}
        if not searched and not _PROSE.isdisjoint(word.rstrip(".,") for word in words[1:]):
            return False
        if searched and words[-1].rstrip(".") in ("matches", "passes", "succeeds", "nothing"):
            return False
    has_option = words[0].islower() and any(re.match(r"--?[a-z]", word) for word in words[1:])
    is_path = re.match(r"\.{0,2}/|\.venv/|\S+\.sh$", words[0])
    return bool(_PROGRAMS.fullmatch(words[0]) or has_option or is_path)


def _lines(text: str) -> list[str]:
    """A line goes on past a backslash, and inside quotes. A block is left whole."""
    if _OPENS_A_BLOCK.search(text):
        return [text.strip()]
    lines: list[str] = []
    is_open = False
    for line in text.replace("\\\n", " ").split("\n"):
        if is_open:
            lines[-1] += f"\n{line}"
        elif line.strip() and not line.lstrip().startswith("#"):
            lines.append(line.strip().removeprefix("$ "))
        else:
            continue
        # An apostrophe in a word opens no quotation.
        unquoted = QUOTED_OR_ESCAPED.sub("", re.sub(r"(?<=[a-z])'(?=[a-z]+\b)", "", lines[-1]))
        is_open = bool(re.search(r"""['"]|(?:&&|\|)\s*$""", unquoted))
    return lines


def _script(lines: list[str]) -> list[str]:
    return ["\n".join(lines)] if lines else []
