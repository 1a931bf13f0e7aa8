"""Where everything in the overlay goes. Only the spans near the playhead are looked at, however long the take."""

from collections.abc import Mapping, Sequence
from colorsys import hsv_to_rgb
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

from kineme_backend.emotion.calibration import UNCERTAIN
from kineme_backend.emotion.captions import energy_at
from kineme_backend.spans import Span, spans_between

from ..scene.labels import CONTEXT_S, Labels

Colour = tuple[float, float, float, float]

POINTS_PER_S = 160
"""The strip's scale: enough for most kinemes' names."""
TITLES = {
    "emotions": "Emotion",
    "energies": "Energy",
    "postures": "Posture",
    "kinemes": "Kineme",
    "movements": "Movement",
}
HUES = {"anger": 0.0, "surprise": 0.07, "joy": 0.13, "disgust": 0.27, "sadness": 0.6, "fear": 0.76}
HUES |= {"nod": 0.45, "up-nod": 0.36, "shake": 0.93, "turn": 0.56, "tilt": 0.72}
PLAIN = ("neutral", UNCERTAIN)
ROW, PAD, GUTTER, CARD_WIDTH, FIGURE_WIDTH = 20.0, 8.0, 76.0, 244.0, 34.0
BACK: Colour = (0.08, 0.08, 0.08, 0.88)
TRACK: Colour = (1, 1, 1, 0.07)
METER: Colour = (0.2, 0.5, 0.52, 1)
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
    if tiers := [tier for tier in TITLES if getattr(labels, tier)]:
        lanes = [tier for tier in tiers if tier != "postures"]
        height = len(lanes) * ROW + PAD
        picture.boxes.append(Box(0, 0, width, height, BACK))
        reach = (width - PAD - GUTTER) / 2 / POINTS_PER_S * fps
        labels = labels.around(frame, max(reach, CONTEXT_S * fps))
        for row, tier in enumerate(reversed(lanes)):
            _lane(picture, tier, getattr(labels, tier), frame, reach, PAD / 2 + row * ROW, width - PAD)
        picture.boxes.append(Box((GUTTER + width - PAD) / 2 - 1, 0, 2, height, BRIGHT))
        now, energy = labels.readable_at(frame, fps), energy_at(labels.energies, frame)
        _card(picture, tiers, now, energy, width - CARD_WIDTH, height + PAD / 2)
    return picture


def _lane(picture: Picture, tier: str, spans: Sequence[Span], frame: float, reach: float, y: float, end: float) -> None:
    picture.texts.append(Text(PAD, y, GUTTER - PAD, TITLES[tier], DIM))
    picture.boxes.append(Box(GUTTER, y + 1, end - GUTTER, ROW - 2, TRACK))
    scale = (end - GUTTER) / (2 * reach)
    for span in spans_between(spans, frame - reach, frame + reach):
        left = GUTTER + max(span.start - frame + reach, 0) * scale
        width = GUTTER + min(span.end - frame + reach, 2 * reach) * scale - left
        if tier == "energies":
            picture.boxes.append(Box(left, y + 1, width, (ROW - 2) * float(span.extra["energy"]), METER))
            continue
        colour = colour_of(span.label, int(span.extra["kineme"]) if "kineme" in span.extra else None)
        picture.boxes.append(Box(left, y + 1, max(width - 1, 1), ROW - 2, colour))
        picture.texts.append(Text(left + 4, y, width - 7, span.label))


def _card(
    picture: Picture, tiers: Sequence[str], now: Mapping[str, Span], energy: float | None, x: float, y: float
) -> None:
    """Its size and its rows stay the same throughout a take."""
    top = y + len(tiers) * ROW + PAD / 2
    picture.boxes.append(Box(x, y, CARD_WIDTH, top + PAD / 2 - y, BACK))
    left, room = x + GUTTER, CARD_WIDTH - GUTTER - PAD
    for tier in tiers:
        top -= ROW
        picture.texts.append(Text(x + PAD, top, GUTTER - PAD, TITLES[tier], DIM))
        if not (span := now.get(tier)):
            continue
        unsure = span.label == UNCERTAIN
        picture.texts.append(Text(left + 4, top, room - 4, _full_name(span), DIM if unsure else BRIGHT))
        if tier == "energies":
            share, figure, colour = energy, f"{span.extra['energy']:.1f}", METER
        elif tier == "emotions" and span.label in span.extra:
            share = float(span.extra[span.label])
            figure, colour = f"{share:.0%}", colour_of(span.label)
        else:
            continue
        picture.boxes.append(Box(left, top + 2, room, ROW - 4, TRACK))
        picture.boxes.append(Box(left, top + 2, room * (share or 0), ROW - 4, colour))
        picture.texts.append(Text(left + room - FIGURE_WIDTH, top, FIGURE_WIDTH, figure))


def _full_name(span: Span) -> str:
    return f"{span.label}, repeated" if span.extra.get("repetition") == "repeated" else span.label
