"""ANVIL's annotation file, and the specification file that ANVIL needs beside it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from ..core.errors import KinemeError
from ..outputs.writing import whole_file
from ..progress import log
from ..spans import Span
from .limits import MAX_NESTING
from .markup import add, read_xml, relative, text_of, write_xml
from .tiers import Document, Tiers, attributes, in_lanes, make_span, tier_of

LABEL = "label"
MOST_CHOICES = 40
_COLOURS = ("#8DD3C7", "#FFFFB3", "#BEBADA", "#FB8072", "#80B1D3", "#FDB462", "#B3DE69", "#FCCDE5")
Times = dict[str, tuple[float, float]]
"""The start and end of a track's elements, by their index."""


def read_anvil(path: Path) -> Tiers:
    """The specification is not needed."""
    tracks = {track.get("name", ""): track for track in _open(path).iterfind("body/track")}
    known: dict[str, Times] = {}

    def times(name: str, depth: int = 0) -> Times:
        if name not in known:
            reference = tracks[name].get("ref")
            known[name] = _times(tracks[name], times(reference, depth + 1) if reference and depth < MAX_NESTING else {})
        return known[name]

    tiers = {}
    for name, track in tracks.items():
        try:
            pairs = list(times(name).values())
        except (KeyError, ValueError):
            raise KinemeError(f"{path}: an element of {name} has no readable time; save it again from ANVIL") from None
        values = [_values(element) for element in track.iterfind("el")]
        if len(pairs) < len(values):
            raise KinemeError(f"{path}: two elements of {name} have the same index; save it again from ANVIL")
        key, place = _label_key(name, values), f"{path}, track {name}"
        tiers[name] = [make_span(*pair, own.pop(key, ""), own, place) for pair, own in zip(pairs, values, strict=True)]
    return tiers


def _open(path: Path) -> Element:
    return read_xml(path, "annotation", "ANVIL file")


def _times(track: Element, parent: Times) -> Times:
    """A secondary track's elements have no times, but point at elements of another track."""
    found, kind, elements = {}, track.get("type"), track.findall("el")
    for number, (element, following) in enumerate(zip(elements, [*elements[1:], None], strict=False)):
        own = element.attrib
        if kind == "span":
            pair = parent[own["start"]][0], parent[own["end"]][1]
        elif "ref" in own:
            start, end = parent[own["ref"]]
            if kind == "subdivision" and following is not None and following.get("ref") == own["ref"]:
                end = float(following.attrib["start"])
            pair = float(own.get("start", start)), float(own.get("end", end))
        elif "time" in own:
            pair = float(own["time"]), float(own["time"])
        else:
            pair = float(own["start"]), float(own["end"])
        found[own.get("index", f"#{number}")] = pair
    return found


def _values(element: Element) -> dict[str, str]:
    values = {attribute.get("name", ""): text_of(attribute) for attribute in element.iterfind("attribute")}
    return values | {"comment": text_of(element.find("comment"))}


def _label_key(track: str, values: list[dict[str, str]]) -> str:
    """The attribute named `label`, or like the track, or `type`; or else the first that holds words."""
    keys = {key.lower(): key for own in values for key in own}
    named = (keys[key] for key in (LABEL, track.rpartition(".")[2].lower(), "type") if key in keys)
    worded = (key for own in values for key, text in own.items() if text[:1].isalpha() and key != "comment")
    return next(named, None) or next(worded, LABEL)


def write_anvil(tiers: Tiers, path: Path, document: Document) -> None:
    """The specification goes beside the file, as `NAME.spec.xml`. A user's own is copied into it, and not changed."""
    base, media = document.base, document.media
    root = _open(base) if base else Element("annotation")
    head, body = _child(root, "head"), _child(root, "body")
    link, spec_path = _child(head, "specification"), path.with_suffix(".spec.xml")
    spec = _users_spec(base, link) if base else Element("annotation-spec")
    for video in head.iterfind("video[@src]"):
        if base and not Path(source := video.attrib["src"]).is_absolute() and ":" not in source:
            video.set("src", relative(base.parent / source, path))
    if media and head.find("video") is None:
        add(head, "video", {"src": relative(media, path), "master": "true"})
    link.set("src", spec_path.name)
    for info in head.iterfind("info[@key='encoding']"):
        info.text = "UTF-8"
    for name, spans in in_lanes(tiers).items():
        # A track that was declared but never used gives way to the new one of its name.
        for stale in _child(spec, "body").findall("track-spec"):
            if stale.get("name") == name:
                _child(spec, "body").remove(stale)
        _add_track(add(body, "track", {"name": name, "type": "primary"}), spans)
    _specify(_child(spec, "body"), body, document.choices)
    with whole_file(path, adding=document.is_added_to(path)) as scratch, whole_file(spec_path) as spec_scratch:
        write_xml(root, scratch)
        write_xml(spec, spec_scratch)


def _child(parent: Element, tag: str, name: str | None = None) -> Element:
    found = next((child for child in parent.iterfind(tag) if name in (None, child.get("name"))), None)
    return add(parent, tag, {} if name is None else {"name": name}) if found is None else found


def _users_spec(base: Path, link: Element) -> Element:
    written = Path(link.get("src", "").replace("\\", "/"))
    for path in base.parent / written, base.parent / written.name:
        if os.path.isfile(path):  # noqa: PTH113 - false, where pathlib raises, for a name that the system refuses
            return read_xml(path, "annotation-spec", "ANVIL specification")
    log.info("%s: its specification was not found, so the new one is made from the tracks themselves", base)
    return Element("annotation-spec")


def _add_track(track: Element, spans: Sequence[Span]) -> None:
    labelled = any(span.label for span in spans) or any(isinstance(v, str) for s in spans for v in s.extra.values())
    for index, span in enumerate(spans):
        element = add(track, "el", {"index": str(index), "start": f"{span.start:.3f}", "end": f"{span.end:.3f}"})
        for name, value in ({LABEL: span.label, **attributes(span)} if labelled else attributes(span)).items():
            add(element, "attribute", {"name": name}, value)


def _specify(spec: Element, body: Element, known: Mapping[str, Sequence[str]]) -> None:
    """Declare each track that the specification lacks. Words become a list to choose from, each with a colour."""
    for track in body.iterfind("track"):
        *groups, name = track.get("name", "").split(".")
        group = spec
        for part in groups[:MAX_NESTING]:
            group = _child(group, "group", part)
        declared = _child(group, "track-spec", name)
        if "type" in declared.attrib:
            continue
        declared.attrib |= {key: track.attrib[key] for key in ("type", "ref") if key in track.attrib}
        tier = tier_of(track.get("name", ""))
        own = {key.removeprefix(f"{tier}."): texts for key, texts in known.items() if key.startswith(f"{tier}.")}
        values = {key: dict.fromkeys(texts) for key, texts in {LABEL: known.get(tier, ()), **own}.items() if texts}
        for attribute in track.iterfind("el/attribute"):
            values.setdefault(attribute.get("name", ""), {})[text_of(attribute)] = None
        for key, texts in values.items():
            attribute = add(declared, "attribute", {"name": key})
            choices = [text for text in texts if text]
            if not 0 < len(choices) <= MOST_CHOICES or not all(text[0].isalpha() for text in choices):
                attribute.set("valuetype", "String")
                continue
            declared.attrib.setdefault("color-attr", key)
            for choice in sorted(choices):
                add(attribute, "value-el", {"color": _COLOURS[len(attribute) % len(_COLOURS)]}, choice)
