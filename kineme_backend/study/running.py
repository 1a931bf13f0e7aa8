"""A study from its corpus to its folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..formats.columns import Column, find_column, read_column
from ..formats.listing import Entry, Listing, list_corpus
from ..formats.manifest import cleaned, find_files
from ..formats.neutral import centred
from ..formats.options import ReadOptions
from ..kinemes.discovery import fit_to_windows
from ..kinemes.settings import CodebookSettings
from ..kinemes.stability import measure_stability, windows_by_person
from ..model import Model, load_model
from ..movement.detection import movement_choices
from ..outputs.writing import forcing, refuse_overwrites, whole_file
from ..parallel.pool import Pool
from .comparison import run_tests
from .design import Design, listed, make_design
from .measures import QUALITY, Tally, Vocabulary, pooled, quality_of, tally
from .page import as_html
from .recordings import read_recordings
from .results import Study
from .settings import StudySettings
from .statistics import LinearModel
from .tables import TABLES, write_tables

REPORT, MODEL, TRACKS = "report.html", "kinemes.kineme", "tracks"


def run_study(
    corpus: PathLike,
    output: PathLike,
    settings: StudySettings | None = None,
    codebook: CodebookSettings | None = None,
    model: Model | PathLike | None = None,
    options: ReadOptions | None = None,
    pool: Pool | None = None,
    *,
    force: bool = False,
) -> Study:
    """Measure every recording and person, compare them, and write the tables and the report into the folder `output`.

    Kinemes are discovered as `codebook` says, without the labels, unless `model` has some.
    """
    settings, codebook, options = settings or StudySettings(), codebook or CodebookSettings(), options or ReadOptions()
    folder, pool, given = Path(output), pool or Pool(), None if model is None else load_model(model)
    known = given.codebook if given and ("codebook" in given.parts or "detector" not in given.parts) else None
    if known and codebook != CodebookSettings(seed=codebook.seed):
        raise KinemeError(
            f"{given and given.name}: has kinemes of its own; leave out --model, or the codebook's options"
        )
    detector = Model(parts={"detector": given.parts["detector"]}) if given and "detector" in given.parts else None
    listing = _list(corpus, folder, settings)
    entries, files, notes = listing.entries, find_files(listing, options), []
    inputs = [listing.source, *(path for path, _ in files), None if known or not given else given.name]
    refuse_overwrites([folder / name for name in (*TABLES, REPORT, MODEL)], inputs)
    people = _people(entries)
    if not any(cells.get("speaker") for _, cells in entries) and len(entries) > 1:
        notes.append("No column names the people, so each recording counts as one. If that is wrong, give --person.")
    columns = _columns(entries, settings)
    # A comparison that cannot be made is refused before the long work.
    _design(columns, settings, entries, people, None)
    with forcing(force):
        clips = read_recordings(entries, files, folder / TRACKS, pool)
        motions = [clip.motion for clip in cleaned(clips, listing.source)]
        qualities = [quality_of(clip.motion, motion) for clip, motion in zip(clips, motions, strict=True)]
        # Kinemes of movement ignore the posture, but a camera that stands askew would mix their axes.
        if centre := options.neutral is None and (known.settings if known else codebook).recipe == "movement":
            motions = [centred(motion, "median") for motion in motions]
        found, stability = known, None
        if found is None:
            windows = windows_by_person([[motions[row] for row in rows] for rows in people.values()], codebook)
            found = fit_to_windows(np.concatenate(windows), codebook)
            stability = measure_stability(windows, found, codebook, settings.resamples, pool)
        calls = [partial(tally, *pair, found, detector) for pair in zip(motions, qualities, strict=True)]
        tallies = list(pool.run(calls, "Measuring", quick=True))
        if short := [cells["path"] for (_, cells), own in zip(entries, tallies, strict=True) if not own.usable_s]:
            notes.append(f"Left out, with less than {found.settings.window_s:g} s of unbroken motion: {listed(short)}.")
        if len(short) == len(entries):
            raise KinemeError(f"{listing.source}: no recording has {found.settings.window_s:g} s of unbroken motion")
        names = Vocabulary(found.names, tuple(movement_choices("movements", detector)["movements"]))
        design, remarks = _design(columns, settings, entries, people, tallies)
        level = centre or options.neutral == "median"
        source = Path(given.name).name if given else None
        result = Study(
            corpus=listing.source,
            settings=settings,
            reading=options,
            seed=codebook.seed,
            model=source if known else None,
            detector=source if detector else None,
            centred=level,
            entries=entries,
            people=people,
            tallies=tallies,
            codebook=found,
            names=names,
            stability=stability,
            comparison=run_tests(design, tallies, names, settings, codebook.seed, level) if design else None,
            notes=notes + remarks,
        )
        _write(result, folder)
    return result


def _write(result: Study, folder: Path) -> None:
    page = as_html(result)
    write_tables(result, folder)
    if result.model is None:
        Model().with_parts(codebook=result.codebook).save(folder / MODEL)
    with whole_file(folder / REPORT) as scratch:
        scratch.write_text(page + "\n", encoding="utf-8", errors="replace")


def _list(corpus: PathLike, folder: Path, settings: StudySettings) -> Listing:
    if folder.is_file() or (not folder.exists() and folder.suffix.lower() in (".html", ".csv", ".json", ".txt")):
        raise KinemeError(f"{folder}: name a folder, for the tables and the report")
    listing = list_corpus(corpus, settings.person, labelled=False)
    if not listing.source.is_dir():
        return listing
    inside = [
        (listing.folder / cells["path"]).resolve().is_relative_to(folder.resolve()) for _, cells in listing.entries
    ]
    if all(inside) or (any(inside) and not ((folder / REPORT).exists() or (folder / TRACKS).exists())):
        raise KinemeError(f"{folder}: holds recordings of the corpus; name another folder for the results")
    return replace(listing, entries=[entry for entry, own in zip(listing.entries, inside, strict=True) if not own])


def _people(entries: Sequence[Entry]) -> dict[str, list[int]]:
    people = defaultdict(list)
    for row, (_, cells) in enumerate(entries):
        face = f", face {cells['face']}" if cells.get("face") else ""
        people[cells.get("speaker") or cells["path"] + face].append(row)
    return dict(people)


def _columns(entries: Sequence[Entry], settings: StudySettings) -> dict[str, Column]:
    """Those of `by` and the covariates, by the names that the user gave, less those that are measured."""
    coded, headings = {find_column(entries, name) for name in settings.categorical}, entries[0][1]
    measured = {measure.key for measure in QUALITY} - headings.keys()
    wanted = [*filter(None, [settings.by]), *(name for name in settings.covariates if name.lower() not in measured)]
    return {name: read_column(entries, name, find_column(entries, name) in coded) for name in wanted}


def _design(
    columns: dict[str, Column],
    settings: StudySettings,
    entries: Sequence[Entry],
    people: dict[str, list[int]],
    tallies: Sequence[Tally] | None,
) -> tuple[Design | None, list[str]]:
    """Without `tallies`, as far as the manifest alone decides it."""
    if not settings.by:
        return None, []
    covariates, places = [columns[name] for name in settings.covariates if name in columns], [p for p, _ in entries]
    usable = [bool(own.usable_s) for own in tallies] if tallies else None
    design, notes = make_design(columns[settings.by], covariates, people, places, usable)
    if tallies:
        keys = [measure.key for measure in QUALITY]
        measured = [keys.index(name.lower()) for name in settings.covariates if name not in columns]
        qualities = np.array([pooled([tallies[row] for row in unit]).quality[measured] for unit in design.units])
        design = replace(design, covariates=np.hstack([design.covariates, qualities]))
    model = LinearModel(design)
    if design.kind == "conditions" and settings.covariates and model.nuisance.shape[1] == len(set(design.people)):
        notes.append("The covariates change nothing, as each person is compared with themselves.")
    return design, notes
