"""What a user can tell a reader that the file does not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    face: int | None = None
    rate_hz: float | None = None
