"""Which of a project's milestones is the current one, by GRD's rule."""

import re

from findout.store.text import read_text
from findout.store.workspace import Store

_VERSION = r"v?\d+(?:\.\d+)*(?:-[a-z0-9]+)?"


def current_milestone(store: Store) -> str:
    """STATE's, else the only one with a folder, else the roadmap's, else `anonymous`."""
    paths = (store.planning / "milestones").glob("[!.]*")
    folders = [path.name for path in paths if path.is_dir() and not path.name.endswith("-phases")]
    line = re.search(r"(?im)^[-*+_ \t]*(?:Current )?Milestone[*_ ]*:(.*)", _text(store, "STATE"))
    stated = line[1].strip("*_` \t") if line else ""
    if (word := re.split(r"[\s*`:,]", stated)[0]) in folders:
        return word
    if version := re.search(rf"(?<![\w.]){_VERSION}(?!\w)", stated):
        known = (name for name in folders if name.lstrip("v") == version[0].lstrip("v"))
        return next(known, version[0])
    if len(folders) == 1:
        return folders[0]
    in_progress = rf"(?im)^[ \t]*[-*][^\w\n]+({_VERSION})\b.*\(in progress\)"
    active = re.search(in_progress, _text(store, "ROADMAP"))
    return active[1] if active else "anonymous"


def _text(store: Store, name: str) -> str:
    """With any parts that GRD split off, and without comments."""
    paths = (store.planning / f"{name}.md", *sorted(store.planning.glob(f"{name}-part*.md")))
    text = "\n".join(read_text(path) for path in paths if path.exists())
    return re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", "", text.replace("\xa0", " "))
