import subprocess
import sys
import tempfile
from pathlib import Path

from findout.store.scratch import scratch_folder

HOLDS_ONE = """
from findout.store.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "work").mkdir(0o500)
    print(folder, flush=True)
    input()
"""


def test_a_folder_outlives_its_killed_process_only_until_the_next_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDS_ONE], **pipes) as other:
        theirs = Path(other.stdout.readline().strip())
        (mine := tmp_path / "findout-mine").mkdir()
        (link := theirs.with_name(f"{theirs.name}-link")).symlink_to(mine)
        with scratch_folder() as outer, scratch_folder() as inner:
            assert set(tmp_path.iterdir()) == {theirs, mine, link, outer, inner}
        other.kill()
    assert theirs.exists()
    with scratch_folder():
        pass
    assert set(tmp_path.iterdir()) == {mine, link}
