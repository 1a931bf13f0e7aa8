"""Where everything in the overlay goes. Only the spans near the playhead are looked at, however long the take."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from colorsys import hsv_to_rgb
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

from kineme_backend.spans import Span

from ..scene.labels import TIERS, Labels

Colour = tuple[float, float, float, float]

POINTS_PER_S = 160
"""The strip's scale: enough for most kinemes' names."""
TITLES = {"emotions": "Emotion", "kinemes": "Kineme", "movements": "Movement"}
HUES = {"anger": 0.0, "surprise": 0.07, "joy": 0.13, "disgust": 0.27, "sadness": 0.6, "fear": 0.76}
HUES |= {"nod": 0.45, "up-nod": 0.36, "shake": 0.93, "turn": 0.56, "tilt": 0.72}
PLAIN = ("neutral", "uncertain")
BARS = 4
ROW, PAD, GUTTER, CARD_WIDTH = 20.0, 8.0, 76.0, 244.0
BACK: Colour = (0.08, 0.08, 0.08, 0.88)
TRACK: Colour = (1, 1, 1, 0.07)
BRIGHT: Colour = (1, 1, 1, 1)
DIM: Colour = (0.68, 0.68, 0.68, 1)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: Colour


class Text(NamedTuple):
    """A line in the row whose lower left corner is (x, y), shortened to fit `width`."""

    x: float
    y: float
    width: float
    words: str
    colour: Colour = BRIGHT


@dataclass
class Picture:
    """In interface points, from the overlay's lower left corner."""

    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def colour_of(label: str, number: int | None = None) -> Colour:
    # Steps of the golden ratio keep any number of kinemes' hues apart.
    hue = HUES.get(label, crc32(label.encode()) / 2**32) if number is None else number * 0.618 % 1
    return (0.36, 0.37, 0.4, 1) if label in PLAIN else (*hsv_to_rgb(hue, 0.62, 0.62), 1)


def lay_out(labels: Labels, frame: float, fps: float, width: float) -> Picture:
    """A strip of the timeline along the bottom, and above its right end a card of what holds now."""
    picture = Picture()
    if tiers := [tier for tier in TIERS if getattr(labels, tier)]:
        height = len(tiers) * ROW + PAD
        picture.boxes.append(Box(0, 0, width, height, BACK))
        reach = (width - PAD - GUTTER) / 2 / POINTS_PER_S * fps
        for row, tier in enumerate(reversed(tiers)):
            _lane(picture, tier, getattr(labels, tier), frame, reach, PAD / 2 + row * ROW, width - PAD)
        picture.boxes.append(Box((GUTTER + width - PAD) / 2 - 1, 0, 2, height, BRIGHT))
        _card(picture, tiers, labels.at(frame), width - CARD_WIDTH, height + PAD / 2)
    return picture


def _lane(picture: Picture, tier: str, spans: Sequence[Span], frame: float, reach: float, y: float, end: float) -> None:
    picture.texts.append(Text(PAD, y, GUTTER - PAD, TITLES[tier], DIM))
    picture.boxes.append(Box(GUTTER, y + 1, end - GUTTER, ROW - 2, TRACK))
    first = bisect_right(spans, frame - reach, key=lambda span: span.end)
    last = bisect_left(spans, frame + reach, key=lambda span: span.start)
    scale = (end - GUTTER) / (2 * reach)
    for span in spans[first:last]:
        left = GUTTER + max(span.start - frame + reach, 0) * scale
        width = GUTTER + min(span.end - frame + reach, 2 * reach) * scale - left
        colour = colour_of(span.label, int(span.extra["kineme"]) if "kineme" in span.extra else None)
        picture.boxes.append(Box(left, y + 1, max(width - 1, 1), ROW - 2, colour))
        picture.texts.append(Text(left + 4, y, width - 7, span.label))


def _card(picture: Picture, tiers: Sequence[str], now: Mapping[str, Span], x: float, y: float) -> None:
    shares = now["emotions"].extra if "emotions" in now else {}
    likeliest = sorted(((float(share), name) for name, share in shares.items()), reverse=True)[:BARS]
    top = y + (len(tiers) + len(likeliest)) * ROW + PAD / 2
    picture.boxes.append(Box(x, y, CARD_WIDTH, top + PAD / 2 - y, BACK))
    left, room = x + GUTTER, CARD_WIDTH - GUTTER - PAD
    for tier in tiers:
        top -= ROW
        picture.texts.append(Text(x + PAD, top, GUTTER - PAD, TITLES[tier], DIM))
        picture.texts.append(Text(left, top, room, _full_name(now[tier]) if tier in now else ""))
        for share, name in likeliest if tier == "emotions" else ():
            top -= ROW
            picture.boxes.append(Box(left, top + 2, room, ROW - 4, TRACK))
            picture.boxes.append(Box(left, top + 2, room * share, ROW - 4, colour_of(name)))
            picture.texts.append(Text(left + 4, top, room - 8, name))
            picture.texts.append(Text(x + GUTTER - 36, top, 34, f"{share:.0%}", DIM))


def _full_name(span: Span) -> str:
    return f"{span.label}, repeated" if span.extra.get("repetition") == "repeated" else span.label
