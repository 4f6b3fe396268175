"""Snapshots, and the quotes and verdicts that other things cite."""

from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.evidence.sources import Entry, Proof, Scales, Weighed, names_a_snapshot, names_a_thread
from findout.library import attestations, snapshots
from findout.library.snapshots import Snapshot
from findout.store import digests
from findout.store.front_matter import as_text
from findout.store.text import shorten

_LOCATED = "A located quote shows that the source says those words, not that they bear a claim out."


def check_snapshots(book: Casebook, scales: Scales) -> None:
    for path in sorted(snapshots.folder_of(book.store).glob(f"src-*{snapshots.ENDING}")):
        if snapshots.is_id(path.stem):
            node = book.add("source", path.stem, path.stem, path)
            book.counts["snapshot"] += 1
            with book.checking(path, node):
                _check(book, scales.snapshot(path.stem), path, node)


def _check(book: Casebook, source: Snapshot, path: Path, node: Node) -> None:
    node.title, node.state = source.title or source.origin, source.standing
    node.details = {"origin": source.origin, "kind": source.kind}
    if source.id != snapshots.id_for(
        source.origin, source.kind, source.version, source.text_sha256
    ):
        book.problem(path, "Its text, origin or kind is not the one that its id was made of.", node)
    elif (source.state == "supplied") != (source.kind == "supplied"):
        book.problem(path, f"Its state is {source.state}, but it is a {source.kind} source.", node)
    elif not source.retracted and any("been RETRACTED" in note for note in source.notes):
        book.problem(path, "Its notes say that it was retracted, but it is not marked so.", node)
    elif snapshots.header_was_edited(book.store, source.id):
        book.problem(path, "Its title, date or another field was changed after it was read.", node)
    if source.retracted:
        node.weaken("weak", "It has been retracted.")
    if source.kind == "own":
        node.weaken("weak", "findout wrote it, so it is no outside evidence.")
    if source.extent != "full":
        node.weaken("fair", f"Only its {source.extent} was read.")
    if source.kind == "supplied":
        _check_attestation(book, source, node)


def _check_attestation(book: Casebook, source: Snapshot, node: Node) -> None:
    path = attestations.path_of(book.store, source.id)
    with book.checking(path, node):
        if attested := attestations.attestation_of(book.store, source):
            node.state += f", attested by {attested.by}"
            node.weaken("fair", f"It is a copy, and only {attested.by} says that it is a true one.")
        elif path.exists():
            book.problem(path, f"It attests another text or origin than {source.id} has.", node)
        else:
            node.weaken("unchecked", "It is a copy that someone gave, and nobody has attested it.")
            book.unchecked(snapshots.path_of(book.store, source.id), node.why, node)


class Citations:
    """Turns a source of a finding into a node, and blames the right file if it is broken."""

    def __init__(self, book: Casebook, scales: Scales) -> None:
        self._book, self._scales = book, scales
        self._weighed: dict[tuple[str, str], Weighed] = {}

    def weigh(self, entry: Entry, status: str = "open") -> Weighed:
        if (key := (repr(entry), status)) not in self._weighed:
            self._weighed[key] = self._scales.weigh(entry, status)
        return self._weighed[key]

    def node(self, entry: Entry, weighed: Weighed, path: Path, citer: Node) -> Node:
        """`path` is the file that cites it."""
        if names_a_thread(entry):
            return self._verdict(entry, weighed, path, citer)
        if names_a_snapshot(entry):
            return self._quote(entry, weighed, path)
        text = weighed.cited.text
        node = self._book.add("source", f"asserted-{digests.of_value(text)[:12]}", text, path)
        node.state = "asserted"
        node.weaken("unchecked", "It was only named: findout has not read it.")
        return node

    def quoted(self, source: str, quote: str, path: Path, citer: Node) -> Node:
        entry = {"source": source, "quote": quote}
        return self.node(entry, self.weigh(entry), path, citer)

    def source(self, name: str, path: Path) -> Node:
        book = self._book
        if (node := book.get("source", name)) is None:
            gone = snapshots.path_of(book.store, name) if snapshots.is_id(name) else path
            node = book.add("source", name, name, gone, state="missing")
            book.problem(gone, f"The source {name} is cited, but it is gone.", node)
        return node

    def _quote(self, entry: Entry, weighed: Weighed, path: Path) -> Node:
        book, cited = self._book, weighed.cited
        name, quote = as_text(entry["source"]), as_text(entry.get("quote")).strip()
        source = self.source(name, path)
        if not quote:
            return source
        node = book.add("quote", f"{name}/{digests.of_value(quote)[:8]}", quote, path)
        if not node.rests_on:
            node.rests_on, node.details = [source.id], {"source": name, "page": cited.page}
            book.counts["quote"] += source.strength != "broken"
        if cited.state != "broken":
            node.state, node.why = "located" + f", page {cited.page}" * bool(cited.page), _LOCATED
            if weighed.proof == Proof.VOID:
                node.strength, node.why = "weak", f"It is {cited.standing}."
        elif source.strength == "broken":
            node.weaken("unchecked", "Its source cannot be read.")
        else:
            node.state = "not found"
            book.problem(path, f'The quote "{shorten(quote, 120)}" is not in {name}.', node)
        return node

    def _verdict(self, entry: Entry, weighed: Weighed, path: Path, citer: Node) -> Node:
        cited, named = weighed.cited, (weighed.cited.thread or as_text(entry["thread"])).strip()
        home = self._book.within(
            (self._book.store.root / as_text(entry.get("workspace"))).resolve()
        )
        thread_id = named.partition("#")[0]
        folder, thread = home.store.threads / thread_id, home.get("thread", thread_id)
        node = home.get("verdict", named)
        if cited.state != "broken":  # the thread may be in a workspace that is not audited
            about = {"state": "audited", "why": "It was judged again from its measurements."}
            return node or home.add("verdict", named, cited.result or named, folder, **about)
        if thread is None and not folder.exists():
            thread = missing_thread(home, thread_id)
        if node is None:
            node = home.add("verdict", named, named, folder, state="missing", strength="unchecked")
            node.rests_on = [thread.id] if thread and thread.strength == "broken" else []
        if not node.rests_on or node.state != "missing":
            is_explained = any(
                home.nodes[n].strength == "broken" for n in (node.id, *node.rests_on)
            )
            if not is_explained:
                why = cited.standing.removeprefix("broken: ")
                self._book.problem(path, f"It cites the thread {named}, but: {why}.", citer)
        return node


def missing_thread(book: Casebook, thread_id: str) -> Node:
    folder = book.store.threads / thread_id
    node = book.add("thread", thread_id, thread_id, folder, state="missing")
    book.problem(
        folder,
        "The thread is gone. Restore it; or, if it was deleted on purpose and nothing cites it, "
        'write "deleted" after its id in thread-ids.txt.',
        node,
    )
    return node
