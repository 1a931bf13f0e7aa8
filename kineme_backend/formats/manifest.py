"""Reading a corpus: a manifest, or a folder with one subfolder for each emotion."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..cleaning import Repairs, repair
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..corpus import Clip, with_head_size
from ..motion import HeadMotion
from ..progress import log
from .annotations import read_spans
from .columns import read_scores, tidy
from .duplicates import refuse_copies, refuse_listed_twice
from .listing import Entry, Listing, list_corpus, locate
from .motions import read_together
from .options import ReadOptions

File = tuple[Path, ReadOptions]
"""A recording, and how to read it."""


def read_corpus(
    path: PathLike,
    emotions: Collection[str] | None = None,
    options: ReadOptions | None = None,
    tier: str | None = None,
    *,
    person: str | None = None,
    labelled: bool = True,
) -> list[Clip]:
    """Every clip, or those of some emotions, cleaned. `tier` is the one to take from files of labels.

    Emotions are in lower case. A file that cannot be read is an error, so the corpus is never silently smaller.
    `person` names the column of speakers, if it has no usual heading. Unless `labelled`, a row may lack its emotion.
    """
    listing = list_corpus(path, person, labelled)
    if emotions:
        listing = of_emotions(listing, emotions)
    entries = listing.entries
    ratings = [read_scores(entries, role) for role in ("valence", "arousal", "head_size")]
    clips, failures = read_listed(entries, find_files(listing, options)), {}
    for index, (clip, valence, arousal, size) in enumerate(zip(clips, *ratings, strict=True)):
        cells = clip.extra
        try:
            file = cells.get("labels") and locate(listing.folder, cells["labels"])
            labels = tuple(read_spans(file, cells.get("tier") or tier)) if file else None
            motion = with_head_size(clip.motion, size)
            clips[index] = replace(clip, motion=motion, labels=labels, valence=valence, arousal=arousal)
        except KinemeError as error:
            failures[index] = error
    _refuse(failures, entries)
    refuse_copies(clips)
    return cleaned(clips, listing.source)


def find_files(listing: Listing, options: ReadOptions | None) -> list[File]:
    """Each row's file, with its face. A recording that is listed twice is refused."""
    options, files, failures = options or ReadOptions(), [], {}
    for index, ((_, cells), face) in enumerate(zip(listing.entries, read_scores(listing.entries, "face"), strict=True)):
        try:
            if face is not None and not face.is_integer():
                raise KinemeError(f"the face {face:g} is no whole number; correct it, or leave it empty")
            own = options if face is None else replace(options, face=int(face))
            files.append((locate(listing.folder, cells["path"]), own))
        except KinemeError as error:
            failures[index] = error
    _refuse(failures, listing.entries)
    refuse_listed_twice(listing.entries, [path for path, _ in files], [own.face for _, own in files])
    return files


def read_listed(entries: Sequence[Entry], files: Sequence[File]) -> list[Clip]:
    """Each row's motion as it is in its file, with the row's emotion, speaker and cells."""
    results: dict[int, HeadMotion | KinemeError] = {}
    for options in dict.fromkeys(options for _, options in files):
        paths = {index: path for index, (path, own) in enumerate(files) if own == options}
        results |= zip(paths, read_together(list(paths.values()), options, "Reading the corpus"), strict=True)
    _refuse({index: result for index, result in results.items() if isinstance(result, KinemeError)}, entries)
    return [
        Clip(motion, cells.get("emotion") or None, cells.get("speaker") or None, extra=cells, place=place)
        for index, (place, cells) in enumerate(entries)
        if isinstance(motion := results[index], HeadMotion)
    ]


def _refuse(failures: Mapping[int, KinemeError], entries: Sequence[Entry]) -> None:
    if failures:
        others = f" ({len(failures)} of the {len(entries)} clips cannot be read)" * (len(failures) > 1)
        raise KinemeError(f"{entries[min(failures)][0]}: {failures[min(failures)]}{others}")


def corpus_files(path: PathLike) -> list[Path]:
    """The manifest and every file that it lists, whichever emotions are used. No output may replace one."""
    listing = list_corpus(path, labelled=False)
    files = [listing.source]
    for written in (cells.get(role) for _, cells in listing.entries for role in ("path", "labels")):
        with suppress(KinemeError):
            files += [locate(listing.folder, written)] if written else []
    return files


def cleaned(clips: Sequence[Clip], corpus: PathLike) -> list[Clip]:
    """With one note for the whole corpus, in place of one for each clip in each fold."""
    results = [repair(clip.motion) for clip in clips]
    if names := [Path(motion.source.name).name for motion, repairs in results if repairs]:
        total = sum((repairs for _, repairs in results), Repairs())
        listed = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
        log.info("%s: in %d of %d clips (%s), %s", corpus, len(names), len(clips), listed, total)
    return [replace(clip, motion=motion) for clip, (motion, _) in zip(clips, results, strict=True)]


def of_emotions(listing: Listing, emotions: Collection[str]) -> Listing:
    wanted = {tidy(emotion).lower() for emotion in emotions}
    known = {cells["emotion"] for _, cells in listing.entries if cells.get("emotion")}
    if unknown := wanted - known:
        listed = ", ".join(sorted(known)) or "none"
        raise KinemeError(f"{listing.source}: has no emotion {', '.join(sorted(unknown))}; its emotions are {listed}")
    return replace(listing, entries=[entry for entry in listing.entries if entry[1].get("emotion") in wanted])
