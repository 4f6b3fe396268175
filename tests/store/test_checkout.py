"""Fast-forwarding a person's checkout."""

import pytest

from findout.store.checkout import fast_forward
from findout.store.errors import FindoutError
from findout.store.repository import Repository
from support.workflow import repository


@pytest.fixture
def repo(project):
    """`next` is one commit ahead, and turns a file into a folder and a folder into a file."""
    repo = repository(project, **{"was_file": "1", "was_folder/a": "2", ".gitignore": "built\n"})
    repo.git("switch", "--quiet", "-c", "next")
    repo.git("rm", "--quiet", "-r", "was_file", "was_folder", "test_words.py")
    for name in ("was_file/é b", "was_folder", "words.py", "built", "new/deep/run.sh"):
        repo.write(name, "new\n").chmod(0o755)
    repo.git("add", "--force", "built")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    return repo


def forward(repo):
    old, new = repo.git("rev-parse", "next~1", "next").split()
    fast_forward(Repository(repo.folder), "main", old, new)


def test_the_checkout_ends_as_git_would_leave_it_and_again_changes_nothing(repo):
    for _ in range(2):
        forward(repo)
        assert repo.git("rev-parse", "main") == repo.git("rev-parse", "next")
        assert repo.git("diff-files") == repo.git("status", "--short") == ""


@pytest.mark.parametrize("name", ["words.py", "test_words.py", "built", "new", "was_folder/mine"])
def test_a_persons_file_in_the_way_stops_all_of_it(repo, name):
    repo.write(name, "mine\n")
    before = repo.git("status", "--short", "--ignored")
    with pytest.raises(FindoutError, match=f"uncommitted changes in .*: {name}\\."):
        forward(repo)
    assert (repo.read(name), repo.git("status", "--short", "--ignored")) == ("mine\n", before)


def test_a_change_that_is_only_in_the_index_is_in_the_way_too(repo):
    was = repo.read("words.py")
    repo.write("words.py", "mine\n")
    repo.git("add", "words.py")
    repo.write("words.py", was)
    with pytest.raises(FindoutError, match="uncommitted"):
        forward(repo)
    assert repo.git("show", ":words.py") == "mine"


@pytest.mark.parametrize("name", ["index.lock", "refs/heads/main.lock", "MERGE_HEAD"])
def test_another_gits_work_is_left_alone(repo, name):
    repo.write(f".git/{name}", "")
    with pytest.raises(FindoutError) as caught:
        forward(repo)
    assert caught.value.code == "git_busy"
    assert (repo.folder / ".git" / name).exists()
    assert repo.read("was_file") == "1"
