"""XML from strangers, and users' text in ours."""

import os
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, TreeBuilder, indent

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ..core.errors import KinemeError
from ..core.files import reading
from .limits import MAX_NESTING, refuse_large_annotations

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Builder(TreeBuilder):
    """Keeps a user's comments, and stops at the limit of nesting."""

    def __init__(self, path: Path) -> None:
        super().__init__(insert_comments=True, insert_pis=True)
        self.path, self.depth = path, 0

    def start(self, tag: str, attrs: dict[str, str]) -> Element:  # type: ignore[override]
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise KinemeError(f"{self.path}: is nested deeper than the limit of {MAX_NESTING}")
        return super().start(tag, attrs)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)


def read_xml(path: Path, root: str, kind: str) -> Element:
    with reading(path):
        refuse_large_annotations(path)
        try:
            found = ElementTree().parse(path, DefusedXMLParser(target=_Builder(path)))
        except DefusedXmlException:
            raise KinemeError(f"{path}: declares XML entities, which are not read; save it again without") from None
        except (ParseError, LookupError, ValueError) as error:
            raise KinemeError(f"{path}: is not well-formed XML ({error}); save it again from its editor") from None
    if found.tag != root:
        raise KinemeError(f"{path}: is no {kind}: it begins with <{found.tag}>, not <{root}>")
    return found


def add(parent: Element, tag: str, attributes: dict[str, str] | None = None, text: object = None) -> Element:
    """A new last child. Control characters, which XML cannot hold, become spaces."""
    child = SubElement(parent, tag, {key: _FORBIDDEN.sub(" ", value) for key, value in (attributes or {}).items()})
    child.text = None if text is None else _FORBIDDEN.sub(" ", str(text))
    return child


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def write_xml(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)


def relative(target: Path, document: Path) -> str:
    """A link from a document, which still holds when their common folder is moved."""
    target, folder = target.resolve(), document.resolve().parent
    return Path(os.path.relpath(target, folder) if target.anchor == folder.anchor else target).as_posix()
