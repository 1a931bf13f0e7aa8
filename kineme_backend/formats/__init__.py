"""One module per file format, behind `read_motion`, `write_motion`, `read_spans`, `write_spans` and `read_corpus`."""

from typing import TYPE_CHECKING

from ..core.lazy import lazy_exports

if TYPE_CHECKING:
    from .annotations import read_spans as read_spans, read_tiers as read_tiers, write_spans as write_spans
    from .manifest import read_corpus as read_corpus
    from .motions import convert as convert, read_motion as read_motion, write_motion as write_motion
    from .options import ReadOptions as ReadOptions
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, __file__)
