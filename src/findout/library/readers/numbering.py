"""The numbers of a docx file's lists and headings, which Word works out and does not save."""

from collections import defaultdict
from itertools import islice

from lxml import etree

_Element = etree._Element

_LEVELS = 9
_LONGEST_LABEL = 100
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numbered(document: bytes, numbering: bytes, styles: bytes) -> bytes:
    """The document, with each paragraph's number typed at its start."""
    if not numbering or not (b"numPr" in document or b"pStyle" in document):
        return document
    body, lists = _parsed(document), _Lists(_parsed(numbering), _parsed(styles or b"<styles/>"))
    for properties in body.findall(".//{*}p/{*}pPr"):
        is_deleted = any(
            properties.find(f"{{*}}rPr/{{*}}{mark}") is not None for mark in ("del", "moveFrom")
        )
        # A text box is saved twice, and only its fallback is read.
        if is_deleted or any(True for _ in properties.iterancestors("{*}Choice")):
            continue
        if label := lists.next_label(properties):
            namespace = etree.QName(properties).namespace
            run = etree.Element(f"{{{namespace}}}r")
            etree.SubElement(run, f"{{{namespace}}}t").text = f"{label} "
            properties.addnext(run)
    return etree.tostring(body, encoding="utf-8")


class _Lists:
    """Lists that share a definition share its count, unless one says where it starts."""

    def __init__(self, numbering: _Element, styles: _Element) -> None:
        self._lists = _by("numId", numbering, "num")
        self._definitions = _by("abstractNumId", numbering, "abstractNum")
        self._styles = _by("styleId", styles, "style")
        self._counts: dict[_Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[_Element, int]] = set()

    def next_label(self, properties: _Element) -> str:
        name = self._inherited(properties, "numPr/numId")
        at = _whole(self._inherited(properties, "numPr/ilvl"))
        listed = self._lists.get(name or "")
        if listed is None or at >= _LEVELS or (definition := self._definition(listed)) is None:
            return ""
        overrides, defined = _by("ilvl", listed, "lvlOverride"), _by("ilvl", definition, "lvl")

        def setting(level: int, key: str) -> str | None:
            own = _value(overrides.get(str(level)), f"lvl/{key}")
            return _value(defined.get(str(level)), key) if own is None else own

        def start(level: int) -> int:
            given = _value(overrides.get(str(level)), "startOverride")
            return _whole(given or setting(level, "start"))

        counts = self._counts[definition]
        if (listed, at) not in self._begun and _value(overrides.get(str(at)), "startOverride"):
            counts.pop(at, None)
        self._begun.add((listed, at))
        counts[at] = counts.get(at, start(at) - 1) + 1
        for deeper in range(at + 1, _LEVELS):
            if at < _whole(setting(deeper, "lvlRestart") or str(deeper)):
                counts.pop(deeper, None)
        if setting(at, "numFmt") == "bullet":
            return ""
        label = (setting(at, "lvlText") or "")[:_LONGEST_LABEL]
        is_legal = setting(at, "isLgl") in ("", "1", "true", "on")
        for level in range(at + 1):
            number = counts.setdefault(level, start(level))
            if (place := f"%{level + 1}") in label:
                form = None if is_legal else setting(level, "numFmt")
                label = label.replace(place, _spelled(number, form or "decimal"))
        return label.strip()

    def _inherited(self, properties: _Element, path: str) -> str | None:
        found, name = _value(properties, path), _value(properties, "pStyle")
        for _ in range(20):  # styles may be based on each other in a circle
            if found is not None or (style := self._styles.get(name or "")) is None:
                break
            found, name = _value(style, f"pPr/{path}"), _value(style, "basedOn")
        return found

    def _definition(self, listed: _Element) -> _Element | None:
        definition = self._definitions.get(_value(listed, "abstractNumId") or "")
        if style := _value(definition, "numStyleLink"):
            linked = self._lists.get(_value(self._styles.get(style), "pPr/numPr/numId") or "")
            return self._definitions.get(_value(linked, "abstractNumId") or "")
        return definition


def _spelled(number: int, form: str) -> str:
    """Any other form, such as Chinese numerals, is given in digits."""
    if form.endswith("Letter") and 0 < number < 800:
        times, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (times + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    else:
        text = {"none": "", "decimalZero": f"{number:02}"}.get(form, str(number))
    return text.upper() if form.startswith("upper") else text


def _parsed(part: bytes) -> _Element:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _attribute(element: _Element, name: str) -> str:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}", "")


def _by(key: str, parent: _Element, tag: str) -> dict[str, _Element]:
    most = _LEVELS if key == "ilvl" else None
    return {_attribute(each, key): each for each in islice(parent.iterfind(f"{{*}}{tag}"), most)}


def _value(parent: _Element | None, path: str) -> str | None:
    found = None if parent is None else parent.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else _attribute(found, "val")


def _whole(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else 0
