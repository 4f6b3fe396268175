"""In a process of its own, since only one with a single thread forks."""

import subprocess
import sys

import pytest

SCRIPT = """
import os, sys, threading
from findout import FindoutError
from findout.library.readers.pool import Pool

if sys.argv[1] == "threaded":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
held = os.open(sys.executable, os.O_RDONLY)
os.dup2(held, 99)
with Pool(2, hurried=True) as pool:
    print(pool.call(os.getpid) == os.getpid(), pool.call(os.path.exists, "/proc/self/fd/99"))
    if sys.argv[1] == "alone":
        print(pool.call(eval, "__import__('sys').argv[1]"))
        try:
            pool.call(os.abort)
        except FindoutError as error:
            print(error.code, pool.call(print, "stray"), pool.call(abs, -1))
try:
    os.wait()
except ChildProcessError:
    print("none left")
"""


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("alone", "False False alone damaged None 1 none left"),
        ("threaded", "True True none left"),
    ],
)
def test_a_fork_holds_none_of_our_files_and_its_crash_loses_one_call(how, expected, tmp_path):
    argv = [sys.executable, "-c", SCRIPT, how]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == expected.split()
