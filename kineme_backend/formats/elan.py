"""ELAN's EAF 3.0. A user's file is edited as XML, so whatever else it holds is kept as it is."""

import mimetypes
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element

from ..core.errors import KinemeError
from ..outputs.writing import whole_file
from ..progress import log
from ..spans import Span
from .markup import add, read_xml, relative, text_of, write_xml
from .tiers import Document, Tiers, attribute_names, attributes, in_lanes, make_span

SPAN_TYPE, VALUE_TYPE, ASSOCIATION = "kineme-span", "kineme-value", "Symbolic_Association"
"""A span's confidence and further values stand in child tiers of `VALUE_TYPE`, named `tier.value`."""
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_SCHEMA = {
    "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
}
Times = tuple[float, float]


def read_elan(path: Path) -> Tiers:
    """Times are on the media's clock: `TIME_ORIGIN` is added."""
    root = _open(path)
    try:
        return _tiers(root, _times(root, _origin_ms(root)), path)
    except (KeyError, ValueError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else "a time is not a number"
        raise KinemeError(f"{path}: is damaged: {problem}; save it again from ELAN") from None


def _open(path: Path) -> Element:
    root = read_xml(path, "ANNOTATION_DOCUMENT", "ELAN file")
    header = root.find("HEADER")
    if header is not None and (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise KinemeError(f"{path}: counts time in {units}; save it again from ELAN, which writes milliseconds")
    return root


def _origin_ms(root: Element) -> int:
    """Where in the master media the annotations' time 0 lies."""
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    return 0 if media is None else int(media.get("TIME_ORIGIN") or 0)


def _times(root: Element, origin_ms: int) -> dict[str, Times]:
    """Each annotation's start and end in seconds."""
    slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iterfind("TIME_ORDER/TIME_SLOT")}
    known = {name: (float(value) + origin_ms) / 1000 for name, value in slots.items() if value is not None}
    aligned = {
        element.attrib["ANNOTATION_ID"]: (element.attrib["TIME_SLOT_REF1"], element.attrib["TIME_SLOT_REF2"])
        for element in root.iter("ALIGNABLE_ANNOTATION")
    }
    # Slots with no time divide the stretch between their neighbours evenly, as ELAN shows them. Parents come first.
    following = dict(reversed([pair for pair in aligned.values() if pair[0] not in known]))
    for first, second in aligned.values():
        if first in known and second not in known:
            chain = [second]
            while chain[-1] not in known:
                chain.append(following.pop(chain[-1]))
            step = (known[chain[-1]] - known[first]) / len(chain)
            known |= {slot: known[first] + step * place for place, slot in enumerate(chain[:-1], 1)}
    times = {name: (known[first], known[second]) for name, (first, second) in aligned.items()}
    families: dict[str, dict[int, list[Element]]] = {}
    for number, tier in enumerate(root.iterfind("TIER")):
        for element in tier.iter("REF_ANNOTATION"):
            families.setdefault(element.attrib["ANNOTATION_REF"], {}).setdefault(number, []).append(element)
    for parent in (timed := list(times)):
        start, end = times[parent]
        for children in families.pop(parent, {}).values():
            step = (end - start) / len(children)
            for place, child in enumerate(children):
                times[child.attrib["ANNOTATION_ID"]] = start + step * place, start + step * (place + 1)
                timed.append(child.attrib["ANNOTATION_ID"])
    return times


def _tiers(root: Element, times: dict[str, Times], path: Path) -> Tiers:
    extras: dict[str, dict[str, str]] = {}
    labels: dict[str, dict[str, str]] = {}
    for tier in root.iterfind("TIER"):
        name, ours = tier.attrib["TIER_ID"], tier.get("LINGUISTIC_TYPE_REF") == VALUE_TYPE
        if not ours:
            labels.setdefault(name, {})
        for element in tier.iterfind("ANNOTATION/*[ANNOTATION_VALUE]"):
            text = text_of(element.find("ANNOTATION_VALUE"))
            if ours:
                key = name.removeprefix(f"{tier.get('PARENT_REF')}.")
                extras.setdefault(element.attrib["ANNOTATION_REF"], {})[key] = text
            else:
                labels[name][element.attrib["ANNOTATION_ID"]] = text
    return {
        name: [make_span(*times[key], text, extras.get(key, {}), f"{path}, tier {name}") for key, text in texts.items()]
        for name, texts in labels.items()
    }


def write_elan(tiers: Tiers, path: Path, document: Document) -> None:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    new = Element(
        "ANNOTATION_DOCUMENT", {"AUTHOR": "Kineme", "DATE": date, "FORMAT": "3.0", "VERSION": "3.0"} | _SCHEMA
    )
    root = _open(document.base) if document.base else new
    header = _part(root, "HEADER", {"TIME_UNITS": "milliseconds"}, key=None)
    _link(header, path, document.media, document.base)
    origin_s = _origin_ms(root) / 1000
    shifted = {
        name: [replace(span, start=span.start - origin_s, end=span.end - origin_s) for span in spans]
        for name, spans in tiers.items()
    }
    if early := sum(span.end <= 0 < origin_s for spans in shifted.values() for span in spans):
        log.warning("%s: %d spans end before its TIME_ORIGIN of %g s, and were left out", path, early, origin_s)
        shifted = {name: [span for span in spans if span.end > 0] for name, spans in shifted.items()}
    _add_tiers(root, header, in_lanes(shifted))
    with whole_file(path, adding=document.is_added_to(path)) as scratch:
        write_xml(root, scratch)


def _part(root: Element, tag: str, attributes: dict[str, str], key: str | None) -> Element:
    """The child with this tag and `key`, which is added where the schema wants it if there is none."""
    for child in root.iterfind(tag):
        if key is None or child.get(key) == attributes[key]:
            return child
    earlier = _ORDER[: _ORDER.index(tag) + 1]
    place = max((number for number, child in enumerate(root, 1) if child.tag in earlier), default=0)
    root.insert(place, part := add(Element(""), tag, attributes))
    return part


def _link(header: Element, path: Path, media: Path | None, base: Path | None) -> None:
    for element in header if base and base.resolve().parent != path.resolve().parent else ():
        for key in element.attrib.keys() & {"RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"}:
            if base and element.attrib[key].startswith("."):
                element.set(key, f"./{relative(base.parent / element.attrib[key], path)}")
    if media and header.find("MEDIA_DESCRIPTOR") is None:
        link = {"MEDIA_URL": media.resolve().as_uri(), "RELATIVE_MEDIA_URL": f"./{relative(media, path)}"}
        kind = mimetypes.guess_type(media.name)[0] or "unknown"
        header.insert(0, add(Element(""), "MEDIA_DESCRIPTOR", link | {"MIME_TYPE": kind}))


def _add_tiers(root: Element, header: Element, tiers: dict[str, list[Span]]) -> None:
    order = _part(root, "TIME_ORDER", {}, key=None)
    names = (element.get(key, "") for element in root.iter() for key in ("ANNOTATION_ID", "TIME_SLOT_ID"))
    used = [int(digits) for name in names if (digits := name.lstrip("ats")[:18]).isdecimal()]
    numbers = count(max(used, default=0) + 1)

    def slot(seconds: float) -> str:
        name = f"ts{next(numbers)}"
        add(order, "TIME_SLOT", {"TIME_SLOT_ID": name, "TIME_VALUE": str(round(seconds * 1000))})
        return name

    def annotate(tier: Element, tag: str, links: dict[str, str], text: object) -> str:
        name = f"a{next(numbers)}"
        add(add(add(tier, "ANNOTATION"), tag, {"ANNOTATION_ID": name} | links), "ANNOTATION_VALUE", text=text)
        return name

    for name, spans in tiers.items():
        tier = _part(root, "TIER", {"TIER_ID": name, "LINGUISTIC_TYPE_REF": SPAN_TYPE}, "TIER_ID")
        child = {"LINGUISTIC_TYPE_REF": VALUE_TYPE, "PARENT_REF": name}
        values = {k: _part(root, "TIER", {"TIER_ID": f"{name}.{k}"} | child, "TIER_ID") for k in attribute_names(spans)}
        for span in spans:
            slots = {"TIME_SLOT_REF1": slot(span.start), "TIME_SLOT_REF2": slot(span.end)}
            parent = annotate(tier, "ALIGNABLE_ANNOTATION", slots, span.label)
            for key, value in attributes(span).items():
                annotate(values[key], "REF_ANNOTATION", {"ANNOTATION_REF": parent}, value)
    for kind in {"TIME_ALIGNABLE": "true"}, {"TIME_ALIGNABLE": "false", "CONSTRAINTS": ASSOCIATION}:
        name = VALUE_TYPE if "CONSTRAINTS" in kind else SPAN_TYPE
        _part(root, "LINGUISTIC_TYPE", {"LINGUISTIC_TYPE_ID": name} | kind, "LINGUISTIC_TYPE_ID")
    _part(root, "CONSTRAINT", {"STEREOTYPE": ASSOCIATION, "DESCRIPTION": "One value for each parent"}, "STEREOTYPE")
    # ELAN numbers a user's next annotation from this.
    last = header.find("PROPERTY[@NAME='lastUsedAnnotationId']")
    (add(header, "PROPERTY", {"NAME": "lastUsedAnnotationId"}) if last is None else last).text = str(next(numbers))
