"""The largest inputs that are read. Each is well above real use; docs/formats.md lists them."""

from pathlib import Path

from ..core.errors import KinemeError

MAX_SAMPLES = 25_000_000
MAX_DURATION_S = 7 * 86_400
MAX_RATE_HZ = 10_000
MAX_LINE_CHARACTERS = 1 << 20
MAX_JOINTS = 5_000
MAX_NESTING = 200
MAX_ANNOTATION_BYTES = 1 << 28


def refuse_large_annotations(path: Path) -> None:
    if path.stat().st_size > MAX_ANNOTATION_BYTES:
        raise KinemeError(f"{path}: larger than the limit of {MAX_ANNOTATION_BYTES >> 20} MiB; split it")
