"""The lines of a test file in a language other than Python, each with the blocks around it."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

ASSERTS = re.compile(
    r"(?i)assert|expect|should|\b(?:must|verify|check|require\.|refute|throw\b|panic|fail)"
    r"|\b[tb]\.(?:error|fatal|is\b|not|ok\b|true|false|\w*equal|same|match|like|throws|snapshot)"
    r"|\.(?:unwrap|rejects|throws)\b|@test\b(?!$)|\?;"
)
_OPENS_A_TEST = re.compile(
    r"(?:await |t\.|Deno\.)?[xf]?(?:test|it|specify|test_that)"
    r"(?:\.(?:skip|only|todo|each|concurrent|serial|failing|skipIf|runIf))*\s*[(\"]"
    r"|func (?:\(.*\) )?Test|.*\b(?:def|function|void) test|@test \"|TEST(?:_\w+)?\("
)
_MARKS_A_TEST = re.compile(r"#\[(?:\w+::)?test\b|@\w*Test\b|\[(?:Fact|Theory|Test\w*)\b")
_ANNOTATION = re.compile(r"(?:#\[.*\]|@\w+(?:\(.*\))?|\[[A-Z].*\])$")
_IMPORT = re.compile(r"import\b|use |\.PHONY|(?:(?:const|let|var|\})[^=]*= ?)?require\(")
_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = r"(?P<comment>//[^\n]*|/\*[\s\S]*?\*/)"
_NOT_CODE = re.compile(
    rf"{_COMMENT}|{_STRING}|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"
    r"|(?:(?<=[(,=:])|(?<=[(,=:] ))/(?:\\.|[^/\\\n])+/"
)
_NOT_RUST = re.compile(rf"{_COMMENT}|{_STRING}|'(?:\\.|[^'\\\n])'")
_NOT_SCRIPT = re.compile(rf"(?P<comment>(?<!\S)#[^\n]*)|{_STRING}|'[^'\n]*'")
_BRACKETS = re.compile(r"(?P<opens>[({[])|[)}\]]")
_KEYWORDS = re.compile(
    r"(?P<opens>\{|\bdo\b|^(?:begin|if|unless|case|def|class|module)\b)|\}|\b(?:end|fi|done|esac)\b"
)
_BY_KEYWORD = ("", ".sh", ".bash", ".bats", ".rb", ".exs", ".mk")


@dataclass(frozen=True)
class Line:
    """`code` is `text` less its comments and what its strings hold. Outermost is first in `within`.

    Two lines are equal if they say the same in the same place.
    """

    text: str
    code: str
    within: tuple["Line", ...]
    opens_a_test: bool
    number: int = field(compare=False)

    @property
    def is_import(self) -> bool:
        return any(_IMPORT.match(each.code) for each in (*self.within[-1:], self))

    @property
    def only_closes(self) -> bool:
        return bool(re.fullmatch(r"[)}\];, ]+|end|fi|done|esac", self.code))

    def is_in(self, block: "Line") -> bool:
        return any(each is block for each in self.within)


def outline(path: str, content: bytes) -> list[Line]:
    """Less blank lines and comments."""
    suffix, text = PurePosixPath(path).suffix, content.decode("utf-8", "replace")
    text = "\n".join(text.splitlines())
    by_keyword = suffix in _BY_KEYWORD
    not_code = _NOT_SCRIPT if by_keyword else _NOT_RUST if suffix == ".rs" else _NOT_CODE
    masked = not_code.sub(_blanked, text).split("\n")
    lines: list[Line] = []
    around: list[Line] = []
    is_marked = False
    for number, pair in enumerate(zip(text.split("\n"), masked, strict=True)):
        said, code = (" ".join(each.split()) for each in pair)
        if not code:
            continue
        is_marked = is_marked or bool(_MARKS_A_TEST.match(code))
        is_head = not _ANNOTATION.match(code)
        opens_a_test = is_head and (is_marked or bool(_OPENS_A_TEST.match(code)))
        is_marked = is_marked and not is_head
        line = Line(said, code, tuple(around), opens_a_test, number)
        # A brace on a line of its own belongs to the line above, and so does `])("name", () => {`.
        head = lines[-1] if code == "{" and lines else line
        for found in (_KEYWORDS if by_keyword else _BRACKETS).finditer(code):
            if found["opens"]:
                around.append(head)
            elif around and (closed := around.pop()).opens_a_test and code[0] in ")]":
                head = closed
        lines.append(line)
    return lines


def added_to(old: list[Line], new: list[Line]) -> tuple[list[Line], Line | None]:
    """The lines that are new, and the first old one that is gone or in another block."""
    waiting, added = [line for line in reversed(old) if not line.is_import], []
    for line in new:
        if waiting and line == waiting[-1]:
            waiting.pop()
        elif not line.is_import:
            added.append(line)
    return added, waiting[-1] if waiting else None


def _blanked(found: re.Match[str]) -> str:
    breaks = found[0].count("\n")
    return "\n" * breaks if found["comment"] else "\n".join(['""'] * (breaks + 1))
