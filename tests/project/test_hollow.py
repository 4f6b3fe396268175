"""Which new tests could show an agent's work."""

import pytest

from findout.project.checks import hollow
from findout.project.checks.commands import _tests_passed

HELPERS = b"def same(a, b):\n    differs(a, b)\ndef differs(a, b):\n    assert a == b\n"
JS = "import {a} from './a';\nimport {same} from './helpers';\n"


def is_solid(source):
    new = f"from words import top\n{source}\n".encode()
    helpers = hollow.asserting_in([new, HELPERS])
    return b"top" in hollow.solid_python(b"", new, helpers, skipped=False)


@pytest.mark.parametrize(
    "source",
    [
        "def test_a():\n    assert top() == 1",
        "def test_a():\n    with pytest.raises(ValueError):\n        top()",
        "class T(Case):\n    def test_a(self):\n        self.assertIn(1, top())",
        "def test_a():\n    same(top(), 1)",
        "def test_a():\n    np.testing.assert_allclose(top(), 1)",
        "def test_a():\n    subprocess.run([top], check=True)",
        "def test_a():\n    if not top():\n        pytest.skip('')\n    assert top()",
        "def test_a():\n    try:\n        top()\n    except Exception:\n        pytest.fail('')",
        "@pytest.mark.skipif(WINDOWS, reason='')\ndef test_a():\n    assert top()",
        "@pytest.mark.parametrize('word', ['skip'])\ndef test_a(word):\n    assert top(word)",
        "sys.exit(0 if top() == 1 else 1)",
        "if top() != 1:\n    sys.exit('wrong')",
    ],
)
def test_a_python_test_that_can_fail_counts(source):
    assert is_solid(source)


@pytest.mark.parametrize(
    "source",
    [
        "def test_a():\n    top()",
        "def test_a():\n    top()\n    assert True",
        "def test_a():\n    return\n    assert top()",
        "def test_a():\n    pytest.skip('later')\n    assert top()",
        "def test_a():\n    if False:\n        assert top()",
        "def test_a():\n    try:\n        assert top()\n    except Exception:\n        pass",
        "def check(a):\n    pass\ndef test_a():\n    check(top())",
        "@pytest.mark.xfail\ndef test_a():\n    assert top()",
        "pytestmark = pytest.mark.skip\ndef test_a():\n    assert top()",
        "class T(Case):\n    def test_a(self):\n        top()\n        self.assertTrue(True)",
        "print(top())\nsys.exit(0)",
    ],
)
def test_a_python_test_that_cannot_does_not(source):
    assert not is_solid(source)


@pytest.mark.parametrize(
    ("path", "source", "is_hollow"),
    [
        ("a.test.js", JS + "test('a', () => expect(a()).toBe(1));", False),
        ("a.test.js", JS + "test('a', () => {\n  same(a(), 1);\n});", False),
        ("a.test.js", JS + "test.each([\n  1,\n])('a', (n) => {\n  expect(a(n));\n});", False),
        ("a.test.js", JS + "test('should work', () => {\n  a(); // assert later\n});", True),
        ("a.test.js", JS + "test.skip('a', () => {\n  expect(a()).toBe(1);\n});", True),
        ("a_test.go", 'func TestA(t *testing.T) {\n\tif A() {\n\t\tt.Fatal("")\n\t}\n}', False),
        ("a_test.go", "func TestA(t *testing.T) {\n\tA()\n}", True),
        ("tests/a.rs", "#[test]\nfn a() {\n    assert_eq!(a(), 1);\n}", False),
        ("tests/a.rs", "#[test]\n#[ignore]\nfn a() {\n    assert_eq!(a(), 1);\n}", True),
    ],
)
def test_other_languages(path, source, is_hollow):
    assert hollow.is_hollow_elsewhere(path, b"", source.encode()) == is_hollow


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("s  [100%]\n1 skipped in 0.01s", 0),
        ("1 passed, 1 skipped in 0.01s", 1),
        ("ok  \texample.com/a\t0.002s [no tests to run]", 0),
        ("Copied 3 files, 1 skipped", None),
    ],
)
def test_a_run_in_which_no_test_passed_is_recognised(output, passed):
    assert _tests_passed(output) == passed
