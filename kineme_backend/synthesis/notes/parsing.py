"""Notes from the labels of spans, as people type them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from ...core.errors import KinemeError, naming
from ...core.options import check_range
from ...spans import Span
from ..direction import GESTURES, KinemeCue
from .kinds import GestureNote, Hit, Hold, KinemeNote, Note as Note, Pose, Redo, Scale

FORMS = {
    "scale": "scale 0.5, scale 50% or scale PITCH YAW ROLL",
    "hold": "hold",
    "pose": "pose PITCH YAW ROLL, such as pose 10 -25 0",
    "hit": "hit or hit size=1.5",
    "nod": "nod or nod x2 size=1.5",
    "shake": "shake or shake x2 size=1.5",
    "tilt": "tilt-left or tilt-right x2 size=1.5",
    "turn": "turn-left or turn-right size=1.5",
    "kineme": "kineme 3 or kineme NAME size=1.5",
    "redo": "redo or redo anger@1.5 seed=3",
}
"""How each note is written, by its first word."""

_SIGNS = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{HYPHEN}\N{FIGURE DASH}", "-")
    | {"\N{MULTIPLICATION SIGN}": "x", "\N{DEGREE SIGN}": ""}
)
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,3})?"
_FIRST_WORD = re.compile(rf"({'|'.join(FORMS)})(?!(?!x\d)[a-z])", re.IGNORECASE | re.ASCII)
_SIZE = re.compile(rf"(?<![a-z])size ?[=:]? ?({_NUMBER}(?: ?%)?)", re.IGNORECASE)
_REPEATS = re.compile(r"x ?(\d{1,6})|(\d{1,6}) ?x")
_SEED = re.compile(r"\bseed ?[=:]? ?(\d{1,100})(?![.,]?\d)", re.IGNORECASE)
_LONGEST = 500


def parse_note(span: Span) -> Note:
    """The note that a span's label names. A kineme's name and an emotion are not yet checked against a model."""
    with naming(describe(span)):
        return parse_label(span.label, float(span.start), float(span.end))


def parse_label(label: str, start: float = 0.0, end: float = 0.0) -> Note:
    """As `parse_note`, for a caller that names the place in a refusal itself."""
    text = _plain(label)
    if not (word := first_word(text)):
        meant = get_close_matches(text.lower().partition(" ")[0], FORMS, 1, 0.7)
        raise KinemeError(
            f"is unknown; if that means {meant[0]}, write {FORMS[meant[0]]}"
            if meant
            else "is unknown; write scale 0.5, hold, pose 10 -25 0, hit, kineme 3, redo, redo anger seed=3 "
            f"or a gesture such as nod x2 size=1.5 ({', '.join(GESTURES)})"
        )
    try:
        return _PARSERS.get(word, _gesture)(start, end, word, text[len(word) :].lstrip(" :="))
    except ValueError:
        raise KinemeError(f"cannot be read; write {FORMS[word]}") from None


def first_word(label: str) -> str | None:
    """The key in `FORMS` with which a label begins, if any. The rest may still be wrong."""
    found = _FIRST_WORD.match(_plain(label))
    return found[0].lower() if found else None


def is_note(label: str) -> bool:
    """Whether a label, such as a marker's name, is a note."""
    try:
        return bool(first_word(label) and parse_label(label))
    except KinemeError:
        return False


def describe(span: Span | Note) -> str:
    """For the start of a message."""
    return f"the note {span.label.strip()[:60]!r} at {span.start:.10g} s"


def kineme_cue(note: KinemeNote, names: Sequence[str], time: float) -> KinemeCue:
    """The note's kineme among a codebook's names, which match whatever their case and punctuation."""
    if isinstance(note.kineme, int):
        check_range("a kineme", note.kineme, 0, len(names) - 1, whole=True)
        return KinemeCue(note.kineme, time, note.size)
    known = {_words(name): number for number, name in enumerate(names)}
    if _words(note.kineme) not in known:
        near = [repr(names[known[name]]) for name in get_close_matches(_words(note.kineme), known, 3)]
        choices = " or ".join([*near, f"a number from 0 to {len(names) - 1}"])
        raise KinemeError(f"the model has no kineme {note.kineme!r}; give {choices}")
    return KinemeCue(known[_words(note.kineme)], time, note.size)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _plain(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label[:_LONGEST]).translate(_SIGNS).split())


def _number(text: str) -> float:
    digits = text.removesuffix("%").strip()
    if not re.fullmatch(_NUMBER, digits):
        raise ValueError(text)
    return float(digits.replace(",", ".")) / (100 if text.endswith("%") else 1)


def _three(text: str) -> tuple[float, float, float]:
    """A comma is a decimal mark only where something else stands between the three numbers."""
    text = text.strip("()[] ").replace(" %", "%")
    for separator in (r" ?[;/] ?", r" ?, | ,?|,(?=[-+])", r" ?, ?"):
        if len(parts := re.split(separator, text)) == 3:
            first, second, third = map(_number, parts)
            return first, second, third
    raise ValueError(text)


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """The value of the pattern's first match, if any, and the text without that match."""
    found = pattern.search(text)
    if not found:
        return "", text.strip(" ,")
    return found[found.lastindex or 0], f"{text[: found.start()]} {text[found.end() :]}".strip(" ,")


def _scale(start: float, end: float, _: str, text: str) -> Note:
    text = text.lower().strip("x ")
    if re.fullmatch(rf"{_NUMBER} ?%?", text):
        return Scale(start, end, (_number(text),) * 3)
    return Scale(start, end, _three(text))


def _hold(start: float, end: float, _: str, text: str) -> Note:
    if text:
        raise ValueError(text)
    return Hold(start, end)


def _pose(start: float, end: float, _: str, text: str) -> Note:
    if "%" in text:
        raise ValueError(text)
    return Pose(start, end, _three(text))


def _hit(start: float, end: float, _: str, text: str) -> Note:
    size, rest = _take(_SIZE, text)
    if rest:
        raise ValueError(text)
    return Hit(start, end, _number(size or "1"))


def _gesture(start: float, end: float, word: str, text: str) -> Note:
    size, rest = _take(_SIZE, text.lower())
    repeats, rest = _take(_REPEATS, rest)
    side = rest.lstrip("-_ ")
    name = word if word in GESTURES and not side else f"{word}-{side or 'left'}"
    if name not in GESTURES:
        raise ValueError(text)
    return GestureNote(start, end, name, _number(size or "1"), int(repeats or 1))


def _kineme(start: float, end: float, _: str, text: str) -> Note:
    size, name = _take(_SIZE, text)
    if not (name := name.strip("\"'#\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK} ")):
        raise ValueError(text)
    return KinemeNote(start, end, int(name) if name.isdecimal() else name.lower(), _number(size or "1"))


def _redo(start: float, end: float, _: str, text: str) -> Note:
    seed, rest = _take(_SEED, text)
    emotion, marked, intensity = rest.partition("@")
    if "=" in rest or re.search(r"\bseed\b", rest.lower()):
        raise ValueError(text)
    emotion = re.sub(r"(?<=\d),(?=\d)", ".", emotion.strip())
    return Redo(start, end, emotion or None, _number(intensity) if marked else None, int(seed) if seed else None)


_PARSERS: dict[str, Callable[[float, float, str, str], Note]] = {
    "scale": _scale,
    "hold": _hold,
    "pose": _pose,
    "hit": _hit,
    "kineme": _kineme,
    "redo": _redo,
}
