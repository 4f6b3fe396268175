"""What git holds of a project's record. Each question is one call, however many phases."""

from collections.abc import Collection

from findout.store import git
from findout.store.errors import FindoutError
from findout.store.workspace import Store


def off_the_branch(store: Store, commits: Collection[str]) -> set[str]:
    """Those not in the history of the branch that work merges into. With no branch, none."""
    if not commits:
        return set()
    named = store.config().base_branch
    tip = f"refs/heads/{named}" if named else "HEAD"
    try:
        asked = "".join(f"{each}\n" for each in (*commits, f"^{tip}")).encode()
        return {*commits} & {
            *git.run(store.root, "rev-list", "--stdin", given=asked).decode().split()
        }
    except FindoutError:  # git lacks one of them, as in a shallow clone
        try:
            return {*commits} - {*git.text(store.root, "rev-list", tip, "--").split()}
        except FindoutError:
            return set()


def left_to_commit(store: Store) -> list[str]:
    """A warning, if git lacks what a clone needs and findout never commits."""
    if not store.config().commit_docs:
        return []
    wanted = [store.portable(store.planning / name) for name in ("config.json", "runs")]
    try:
        found = git.names(store.root, "ls-files", "-z", "-mo", "--exclude-standard", "--", *wanted)
    except FindoutError:
        return []
    names = [each for each in wanted if any(name.startswith(each) for name in found)]
    said = (
        f"Not committed: {', '.join(names)}. A clone needs the config for its standing checks, and "
        f"the runs as proof. If they hold nothing private: git add {' '.join(names)} && git commit"
    )
    return [said] if names else []
