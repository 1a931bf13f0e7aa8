"""A licensed copy of IEMOCAP as a corpus."""

import re
from pathlib import Path

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..corpus import Clip
from ..progress import log, steps
from .manifest import cleaned
from .motions import read_text_motion
from .options import ReadOptions
from .tables.rows import open_text

EMOTIONS = {
    "ang": "anger",
    "hap": "happiness",
    "exc": "excitement",
    "sad": "sadness",
    "neu": "neutral",
    "fru": "frustration",
    "fea": "fear",
    "sur": "surprise",
    "dis": "disgust",
    "oth": "other",
    "xxx": "no agreement",
}
_UTTERANCE = re.compile(r"(Ses\d\d([FM]))_\w+_([FM])\d+")
_NUMBER = r"\s*(\d+(?:\.\d*)?)\s*"
_RATING = re.compile(rf"\[{_NUMBER}-{_NUMBER}\]\s+(\w+)\s+(\w+)\s+\[{_NUMBER},{_NUMBER},{_NUMBER}\]")


def read_iemocap(folder: PathLike, options: ReadOptions | None = None) -> list[Clip]:
    """Each rated utterance whose speaker wore the markers, cleaned. `extra` holds its name, code and dominance."""
    options = options or ReadOptions()
    ratings = sorted(Path(folder).glob("Session*/dialog/EmoEvaluation/Ses*.txt"))
    if not ratings:
        raise KinemeError(
            f"{folder}: has no SessionN/dialog/EmoEvaluation/*.txt; name the folder of IEMOCAP's sessions"
        )
    clips, absent = [], []
    for path in steps(ratings, "Reading IEMOCAP"):
        session, dialog = path.parents[2], None
        for start, end, name, code, valence, arousal, dominance in _ratings(path):
            parts = _UTTERANCE.fullmatch(name)
            if parts is None or code not in EMOTIONS:
                raise KinemeError(f"{path}: {name} {code} is not an utterance and emotion as IEMOCAP names them")
            if parts[2] != parts[3]:
                continue
            own = session / "sentences" / "MOCAP_head" / path.stem / f"{name}.txt"
            whole = session / "dialog" / "MOCAP_head" / path.name
            motion = None
            if own.exists():
                motion = read_text_motion(own, options)
            elif whole.exists():
                dialog = dialog or read_text_motion(whole, options)
                within = (dialog.times >= float(start)) & (dialog.times <= float(end))
                motion = dialog[within] if within.any() else None
            if motion is None or not motion.has_angles:
                absent.append(name)
                continue
            extra = {"utterance": name, "code": code, "dominance": dominance}
            clips.append(Clip(motion, EMOTIONS[code], parts[1], None, float(valence), float(arousal), extra))
    if not clips:
        raise KinemeError(f"{folder}: has no head motion for its rated utterances; it needs the MOCAP_head folders")
    if absent:
        log.warning(
            "%s: %d utterances have no head motion and were left out: %s", folder, len(absent), ", ".join(absent)
        )
    return cleaned(clips, folder)


def _ratings(path: Path) -> list[tuple[str, ...]]:
    with open_text(path) as file:
        lines = [(number, line) for number, line in enumerate(file, 1) if line.startswith("[")]
    found = []
    for number, line in lines:
        if not (rating := _RATING.match(line)):
            raise KinemeError(f"{path}, line {number}: is not `[start - end] utterance code [v, a, d]`; copy it again")
        found.append(rating.groups())
    return found
