"""One module per file format, behind `read_motion`, `write_motion`, `read_spans`, `write_spans` and `read_corpus`."""

from ..video import VIDEO_SUFFIXES
from .annotations import SPAN_SUFFIXES, read_spans, read_tiers, write_spans
from .manifest import read_corpus
from .motions import BLENDER_SUFFIXES, MOTION_SUFFIXES, convert, read_motion, write_motion
from .options import ReadOptions

__all__ = [
    "BLENDER_SUFFIXES",
    "MOTION_SUFFIXES",
    "SPAN_SUFFIXES",
    "VIDEO_SUFFIXES",
    "ReadOptions",
    "convert",
    "read_corpus",
    "read_motion",
    "read_spans",
    "read_tiers",
    "write_motion",
    "write_spans",
]
