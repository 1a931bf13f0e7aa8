"""What a file holds, as Kineme reads it."""

import re
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np

from ..cleaning import in_order, repair, with_holes_marked
from ..core.arrays import runs
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..core.options import check_suffix
from ..formats.annotations import read_tiers, span_format
from ..formats.elan_export import is_elan_export
from ..formats.listing import is_manifest
from ..formats.manifest import read_corpus
from ..formats.motions import TEXT_SUFFIXES, read_motion
from ..formats.options import ReadOptions
from ..formats.tables.rows import open_text
from ..formats.tables.span_table import is_span_table
from ..formats.tables.table import find_table
from ..model import Model, load_model
from ..motion import AXES, COLUMNS, HeadMotion
from ..outputs.writing import whole_file
from ..storage.archive import DOCUMENT
from ..storage.keys import KINDS

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_SPAN_FORMATS = {".csv": "span CSV", ".eaf": "ELAN", ".textgrid": "Praat TextGrid", ".anvil": "ANVIL"}
Facts = dict[str, Any]


def describe(path: PathLike, options: ReadOptions | None = None, plot: PathLike | None = None) -> Facts:
    """The facts about a motion, a model, a corpus or a file of spans, as JSON values. `plot` draws a motion."""
    kind = _kind(Path(path))
    if plot is not None and kind != "motion":
        raise KinemeError(f"{path}: is not motion, so there is nothing to plot")
    if kind == "model":
        return {"path": str(path), **describe_model(load_model(path))}
    if kind == "spans":
        tiers = {name: len(spans) for name, spans in read_tiers(path).items()}
        return {"path": str(path), "format": _SPAN_FORMATS[span_format(path)], "spans": tiers}
    if kind == "corpus":
        return {"path": str(path), **_describe_corpus(path, options)}
    motion = read_motion(path, options)
    if plot is not None:
        plot_motion(motion, plot)
    return {"path": str(path), **describe_motion(motion)}


def _kind(path: Path) -> str:
    if path.is_dir():
        return "corpus"
    with reading(path), path.open("rb") as data:
        if path.suffix.lower() == ".kineme" or (is_zipfile(data) and DOCUMENT in ZipFile(data).namelist()):
            return "model"
    if span_format(path) != ".csv":
        return "spans"
    if path.suffix.lower() in TEXT_SUFFIXES:
        with open_text(path) as file:
            table = find_table(file, lambda keys: is_span_table(keys) or is_manifest(keys))
            if table is None and is_elan_export(file):
                return "spans"
        if table and not {"time", "timestamp", "frame"} & set(table.keys):
            return "spans" if is_span_table(table.keys) else "corpus"
    return "motion"


def describe_motion(motion: HeadMotion) -> Facts:
    ordered = in_order(motion)[0]
    marked, repairs = with_holes_marked(ordered), repair(motion)[1]
    starts, ends = runs(~marked.present)
    lengths_s = marked.times[np.minimum(ends, len(marked) - 1)] - marked.times[starts]
    facts: Facts = {"format": motion.source.format, **motion.source.details, "samples": len(motion)}
    facts |= {"rate_hz": ordered.rate_hz, "start_s": float(ordered.times[0]), "length_s": ordered.duration_s}
    facts |= {"missing": int((~motion.present).sum()), "longest_gap_s": float(lengths_s.max(initial=0))}
    facts |= asdict(repairs)
    for name, values in (_curves(motion) | _further_curves(motion)).items():
        facts[name] = {"min": np.nanmin(values), "median": np.nanmedian(values), "max": np.nanmax(values)}
    return facts


def _curves(motion: HeadMotion) -> Facts:
    curves = dict(zip((f"{axis}_degrees" for axis in AXES), motion.angles.T, strict=True))
    if motion.position is not None:
        curves |= {"x_pixels": motion.position[:, 0], "y_pixels": motion.position[:, 1]}
    return {name: values for name, values in curves.items() if np.isfinite(values).any()}


def _further_curves(motion: HeadMotion) -> Facts:
    """Those of the eyes, the blinks and the chest."""
    curves = {
        name + "_degrees" * (channel != "blink"): values
        for channel, names in COLUMNS.items()
        if channel in motion.channels
        for name, values in zip(names, motion.channels[channel].reshape(len(motion), -1).T, strict=True)
    }
    return {name: values for name, values in curves.items() if np.isfinite(values).any()}


def describe_model(model: Model) -> Facts:
    """Every part is unpacked, so a model that is described will also load."""
    facts: Facts = {"format": "Kineme model"}
    if "hmms" in model.parts:
        facts["emotions"] = list(model.hmms.by_emotion)
        facts["hmm_states"] = {emotion: len(hmm.start) for emotion, hmm in model.hmms.by_emotion.items()}
    if "performer" in model.parts:
        facts["generates"] = list(model.hmms.emotions)
        facts |= {"style": model.performer.style} if model.performer.style else {}
    if "chest" in model.parts:
        facts["chest_sway_degrees"] = dict(zip(AXES, np.linalg.norm(model.chest.sizes, axis=0).tolist(), strict=True))
    if "regressor" in model.parts:
        facts["estimates"] = model.regressor.name
    elif "recogniser" in model.parts:
        facts["recognises"] = list(model.recogniser.emotions)
        facts["recogniser"] = KINDS[type(model.recogniser.classifier or model.hmms)]
    if "codebook" in model.parts:
        facts |= {"settings": asdict(model.codebook.settings), "kinemes": list(model.codebook.names)}
    if "detector" in model.parts:
        facts["detector"] = KINDS[type(model.detector)]
    return facts | {"credit": model.credit}


def _describe_corpus(path: PathLike, options: ReadOptions | None) -> Facts:
    clips = read_corpus(path, options=options)
    counts = {
        "emotions": Counter(clip.emotion for clip in clips if clip.emotion),
        "speakers": Counter(clip.speaker for clip in clips if clip.speaker),
        "labels": Counter(span.label for clip in clips for span in clip.labels or ()),
    }
    facts = {"format": "corpus", "clips": len(clips), "length_s": sum(clip.motion.duration_s for clip in clips)}
    return facts | {name: dict(sorted(counted.items())) for name, counted in counts.items() if counted}


def as_lines(facts: Facts) -> str:
    """For people: one fact a line."""

    def text(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {text(item)}" for key, item in value.items())
        if isinstance(value, list):
            return ("; " if any("," in item for item in value) else ", ").join(value)
        if isinstance(value, float):
            return f"{round(value, 3) + 0:.3f}".rstrip("0").rstrip(".")
        # A stranger's file must not steer the terminal.
        return "".join(char if char.isprintable() else " " for char in str(value))

    names = {
        key: re.sub(r" (s|hz|degrees|pixels)$", r" (\1)", key.replace("_", " ")).replace("(hz", "(Hz") for key in facts
    }
    width = max(map(len, names.values()))
    return "\n".join(f"{names[key]:<{width}}  {text(text(value)) or '-'}" for key, value in facts.items())


def plot_motion(motion: HeadMotion, path: PathLike) -> None:
    """Draw the angles, or a 2D track's x and y, over time, with the gaps shaded."""
    from matplotlib.figure import Figure

    check_suffix(path, PLOT_SUFFIXES, "a plot")
    motion = with_holes_marked(in_order(motion)[0])
    curves = list(_curves(motion).items())[:3]
    senses = {"pitch": "up", "yaw": "own left", "roll": "own right", "x": "right", "y": "down"}
    starts, ends = runs(~motion.present)
    before, after = motion.times[np.maximum(starts - 1, 0)], motion.times[np.minimum(ends, len(motion) - 1)]
    figure = Figure(figsize=(10, 1 + 1.6 * len(curves)), layout="constrained")
    panels = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
    for number, (panel, (name, values)) in enumerate(zip(panels, curves, strict=True)):
        axis, unit = name.split("_")
        panel.plot(motion.times, values, color=f"C{number}", linewidth=1)
        panel.broken_barh(np.c_[before, after - before], (0, 1), transform=panel.get_xaxis_transform(), color="0.88")
        panel.set_ylabel(f"{axis} ({unit})\n+ is {senses[axis]}")
        panel.grid(alpha=0.3)
        panel.margins(x=0)
    panels[-1].set_xlabel("seconds" + " (grey: missing)" * bool(len(starts)))
    figure.suptitle(f"{Path(motion.source.name).name}: {motion.source.format}", parse_math=False)
    with whole_file(path, [motion.source.name]) as scratch:
        figure.savefig(scratch, dpi=110)
