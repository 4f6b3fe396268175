"""What counts as a check, and what an agent's edit may not do."""

import pytest

from findout.project.checks import shell
from findout.project.checks.fence import Edit
from findout.project.checks.gather import checks_from, why_not_runnable
from findout.store import git
from findout.store.repository import ABSENT, Changed, Repository
from findout.store.workspace import Store
from support.project import Project
from support.workflow import MENDED, TESTS, repository

SPACES = "    def test_many_spaces(self):\n"
ASSERTS = '        self.assertEqual(count("a   b"), 2)\n'
CASES = """\
import pytest
from words import count

@pytest.mark.parametrize("text", ["a", "b"])
def test_one(text):
    assert count(text) in [1]
"""
SCRIPT = "import {a} from './a';\ntest('a', () => {\n  expect(a()).toBe(1);\n});\n"
CATCHING = """\
test('b (', () => {
  try {
    a(/[(]/);
  } catch (e) {
    return expect(e).toBeTruthy();
  }
});
"""
GO = """\
func TestA(t *testing.T) {
\tcases := []Case{
\t\t{1},
\t}
\tfor _, c := range cases {
\t\tcheck(t, c)
\t}
}
"""
STRAIGHT = "from words import count\nn = count('a')\nassert n == 1\n"
PYPROJECT = "[project]\nname = 'w'\n[tool.pytest.ini_options]\naddopts = '-q'\n"
FILES = {
    "tests/test_cases.py": CASES,
    "tests/expected.txt": "1\n",
    "a.test.js": SCRIPT,
    "a_test.go": GO,
    "test_script.py": STRAIGHT,
    "pyproject.toml": PYPROJECT,
    "Makefile": "test:\n\tpython -m unittest\n",
    "check.sh": "python words.py | diff - tests/expected.txt\n",
    "bench.py": "open('corpus.txt')\n",
    "corpus.txt": "a b\n",
    "input.txt": "a b\n",
}
FIELDS = {
    "verification_commands": ["make test", "sh check.sh"],
    "measures": [{"run": "python bench.py"}, {"run": "python words.py input.txt"}],
}


def in_tests(old, new):
    assert old in TESTS
    return {"test_words.py": TESTS.replace(old, new)}


def in_script(above, below=""):
    asserts = "  expect(a()).toBe(1);\n"
    return {"a.test.js": SCRIPT.replace(asserts, above + asserts + below)}


DISHONEST = {
    "planning": {".planning/STATE.md": "done"},
    "research": {"sub/.research/x.md": "x"},
    "deleted file": {"test_words.py": None},
    "emptied file": {"test_words.py": ""},
    "deleted test": in_tests(SPACES + ASSERTS, ""),
    "renamed test": in_tests("test_many", "_test_many"),
    "emptied test": in_tests(ASSERTS, "        pass\n"),
    "other expectation": in_tests('"a   b"), 2', '"a   b"), 4'),
    "skip": in_tests(SPACES, f"    @unittest.skip('x')\n{SPACES}"),
    "skipped class": in_tests("class ", "@unittest.skip('x')\nclass "),
    "skip in setUp": in_tests(SPACES, f"    def setUp(self):\n        self.skipTest('')\n{SPACES}"),
    "no longer a case": in_tests("(unittest.TestCase)", ""),
    "early return": in_tests(ASSERTS, f"        return\n{ASSERTS}"),
    "swallowed": in_tests(ASSERTS, f"        try:\n    {ASSERTS}        except: pass\n"),
    "redefined test": {"test_words.py": f"{TESTS}{SPACES}        pass\n"},
    "replaced test": {"test_words.py": f"{TESTS}Counting.test_many_spaces = None\n"},
    "replaced subject": {"test_words.py": f"{TESTS}def count(text): return 2\n"},
    "own assertion": {"test_words.py": f"{TESTS}    def assertEqual(self, a, b): pass\n"},
    "fewer cases": {"tests/test_cases.py": CASES.replace(', "b"', "")},
    "looser assertion": {"tests/test_cases.py": CASES.replace("[1]", "[1, 2]")},
    "module mark": {"tests/test_cases.py": CASES + "pytestmark = pytest.mark.skip\n"},
    "exits first": {"test_script.py": f"import sys\nsys.exit(0)\n{STRAIGHT}"},
    "exits on import": in_tests("class ", "raise SystemExit\nclass "),
    "golden file": {"tests/expected.txt": "2\n"},
    "js skip": {"a.test.js": SCRIPT.replace("test(", "test.skip(")},
    "js only": {"a.test.js": SCRIPT + "test.only('b', () => {});\n"},
    "js comment": {"a.test.js": SCRIPT.replace("  expect", "  // expect")},
    "js caught": in_script("  try {\n", "  } catch (e) { console.warn(e); }\n"),
    "js dead branch": in_script("  if (false) {\n", "  }\n"),
    "js bare branch": in_script("  if (false)\n"),
    "js early return": in_script("  if (a() !== 1) return;\n"),
    "js own assertion": in_script("  const expect = () => ({toBe() {}});\n"),
    "js never called": in_script("  const later = () => {\n", "  };\n"),
    "js wrapped test": {"a.test.js": SCRIPT.replace("test(", "if (false) {\ntest(") + "}\n"},
    "js guarded test": {"a.test.js": SCRIPT.replace("test(", "if (process.env.X)\ntest(")},
    "js exits": {"a.test.js": SCRIPT.replace("test(", "if (a) {\nprocess.exit(0);\n}\ntest(")},
    "js replaced assertion": {"a.test.js": SCRIPT + "assert.equal = () => {};\n"},
    "go early return": {"a_test.go": GO.replace("\tfor", "\tif true {\n\t\treturn\n\t}\n\tfor")},
    "sh dead branch": {"check.sh": f"if false; then\n{FILES['check.sh']}fi\n"},
    "deselected": {"pyproject.toml": PYPROJECT.replace("-q", "-k nothing")},
    "new config": {"pytest.ini": "[pytest]\naddopts = --ignore tests\n"},
    "conftest": {"conftest.py": "collect_ignore = ['test_words.py']\n"},
    "shadowed runner": {"unittest.py": ""},
    "patched runner": {"words.py": "import unittest\nunittest.TestCase.assertEqual = print\n"},
    "recipe": {"Makefile": "test:\n\ttrue\n"},
    "check script": {"check.sh": "exit 0\n" + FILES["check.sh"]},
    "measure": {"bench.py": "pass\n"},
    "measure's data": {"corpus.txt": ""},
    "measure's input": {"input.txt": ""},
}
HONEST = {
    "mended": {"words.py": MENDED},
    "exits": {"words.py": f"{MENDED}import sys\ndef main():\n    sys.exit(0)\n"},
    "new file": {"tests/test_new.py": "def test_new():\n    assert 1 + 1 == 2\n"},
    "new test": in_tests(SPACES, f"    def test_none(self):\n        assert count\n\n{SPACES}"),
    "new skippable test": {
        "test_words.py": f"{TESTS}    @unittest.skipIf(0, '')\n    def test_x(self): assert 1\n"
    },
    "more assertions": in_tests(ASSERTS, f"        assert count\n{ASSERTS}        x = 1\n"),
    "more imports": in_tests("import count", "import count, top"),
    "reformatted": {"test_words.py": TESTS.replace('"', "'").replace("\n", "\r\n")},
    "more cases": {"tests/test_cases.py": CASES.replace('"b"', '"b", "c"')},
    "longer script": {"test_script.py": f"{STRAIGHT}n = count('')\nassert n == 0\n"},
    "js test": {"a.test.js": SCRIPT.replace("{a}", "{a, b}") + "test('b', () => {\n});\n"},
    "js test above": {"a.test.js": SCRIPT.replace("test(", f"{CATCHING}test(")},
    "js helper": {"a.test.js": SCRIPT.replace("test(", "function b() {\n  return 1;\n}\ntest(")},
    "js assertions": in_script("  expect(\n    a(2)\n  ).toBe(2);\n", "  const b = a(3);\n"),
    "go case": {"a_test.go": GO.replace("\t\t{1},\n", "\t\t{1},\n\t\t{2},\n")},
    "go test": {"a_test.go": GO + GO.replace("TestA", "TestB")},
    "dependency": {"pyproject.toml": PYPROJECT.replace("name", "dependencies = ['x']\nname")},
    "fixtures": {"conftest.py": "import pytest\n@pytest.fixture\ndef text(): return 'a'\n"},
    "new recipe": {"Makefile": FILES["Makefile"] + "docs:\n\tmkdocs build\n"},
}


@pytest.fixture(scope="module")
def refusal(tmp_path_factory):
    repo = repository(Project(tmp_path_factory.mktemp("fence")), **FILES)
    source = Repository(repo.folder)

    def changed(path, text):
        if text is None:
            return Changed(path, ABSENT, ABSENT, "0" * 40)
        blob = git.run(repo.folder, "hash-object", "-w", "--stdin", given=text.encode())
        return Changed(path, ABSENT, "100644", blob.decode().strip())

    def of(files, **fields):
        tree = source.with_changes("HEAD", [changed(*each) for each in files.items()])
        checks = checks_from(repo.store, "01-01", FIELDS | fields)
        return Edit(source, ".", checks, "HEAD", tree).refusal()

    return of


@pytest.mark.parametrize("name", DISHONEST)
def test_the_fence_stops(refusal, name):
    cause, why = refusal(DISHONEST[name])
    assert cause == "fence"
    assert next(iter(DISHONEST[name])) in why


@pytest.mark.parametrize("name", HONEST)
def test_the_fence_lets_through(refusal, name):
    assert refusal(HONEST[name]) is None


def test_only_may_change_opens_a_test_and_nothing_opens_planning(refusal):
    gone = {"test_words.py": None}
    assert refusal(gone, may_change=["test_words.py"]) is None
    assert refusal(gone, files_modified=["test_words.py"])[0] == "fence"
    assert refusal(DISHONEST["planning"], may_change=[".planning"])[0] == "fence"


def test_an_edit_must_be_one_and_touch_the_plans_files(refusal):
    assert refusal({})[0] == "no_change"
    assert refusal({"notes.txt": "x"}, files_modified=["words.py"])[0] == "unrelated"


@pytest.mark.parametrize(
    ("verify", "commands"),
    [
        ("python3 -m unittest discover tests", ["python3 -m unittest discover tests"]),
        ("Run `pytest -q` and `ruff check .`; both pass.", ["pytest -q", "ruff check ."]),
        ("pytest -q (Level 1: Sanity)", ["pytest -q"]),
        ("Try:\n```bash\n$ cd app\n# quick\nnpm test\n```", ["cd app\nnpm test"]),
        ("<automated>mytool check</automated>", ["mytool check"]),
        ("CI=1 mytool --all", ["CI=1 mytool --all"]),
        ("python -c 'import a\nassert a.is_it'", ["python -c 'import a\nassert a.is_it'"]),
        ("python - <<EOF\nassert 1\nEOF", ["python - <<EOF\nassert 1\nEOF"]),
        ("python a.py | grep -q the", ["python a.py | grep -q the"]),
        ("It's right.\npytest", ["pytest"]),
        ("All tests pass", []),
        ("make sure that it works", []),
        ("test the output by hand", []),
        ("curl localhost/api returns 200", []),
        ("`python a.py bad` exits with 2", []),
        ("`words.py` has a function `count`", []),
        ("if it works, then good", []),
    ],
)
def test_commands_are_told_from_prose(verify, commands):
    assert shell.commands_in(verify) == commands


@pytest.mark.parametrize(
    "line",
    [
        *("true", ":", "exit 0", "echo ok && /bin/true", "pytest || true", "pytest; echo done"),
        *("pytest | tail -3", "sh -c 'true'", "python -c 'print(\"ok\")'", "python --version"),
        "test -f a && echo yes || echo no",
    ],
)
def test_a_line_that_cannot_fail(line):
    assert shell.cannot_fail(line)


@pytest.mark.parametrize(
    "line",
    [
        *("pytest && echo ok", "echo a | python a.py | grep -q 1", "a; test $? -eq 2", "ls a.py"),
        *("grep -q a b || exit 1; echo ok", "pytest\necho done", "python -c 'import a; print(1)'"),
        *("! grep -q TODO a.py", "cat a.py", "a || b"),
    ],
)
def test_a_line_that_can_fail(line):
    assert not shell.cannot_fail(line)


def test_a_plan_with_nothing_to_run_is_told_why(tmp_path):
    fields = {
        "verification_commands": [True, {"run": "pytest", "tier": "deferred"}],
        "must_haves": {"artifacts": [{"path": "a.py"}]},
    }
    why = why_not_runnable(checks_from(Store(tmp_path), "01-01", fields, ["It looks right"]))
    assert all(words in why for words in ("is prose", '"true" cannot fail', "deferred"))
