"""Fit the shipped model on the MPI and ReActIdle corpora: `python -m tools.default_model`.

With `--recogniser`, only that part is fitted again, on what the present file generates.
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from kineme_backend.cli.terminal import reporting
from kineme_backend.corpus import Clip
from kineme_backend.formats import ReadOptions, read_corpus, read_motion
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.model import DEFAULT_MODEL, Model, load_model
from kineme_backend.synthesis.hmm import MotionHmm, MotionHmms
from kineme_backend.synthesis.style import SPEEDS, STYLE
from kineme_backend.synthesis.training.chest_fitting import fit_chest
from kineme_backend.synthesis.training.fitting import fit_generator

from .shipped_recogniser import fit_shipped_recogniser, gather

ROOT = Path(__file__).parents[1]
CORPORA = ROOT.parent / "shared" / "corpora"
OUTPUT = ROOT / "assets" / DEFAULT_MODEL
CREDIT = (
    "Fitted on the MPI Emotional Body Expressions Database (Volkova, de la Rosa, Bülthoff and Mohler 2014, "
    "PLoS ONE 9(12): e113647; reported to be CC BY 4.0, which is unconfirmed, so no commercial use is promised) "
    "and on ReActIdle (Atxa Landa, Lazkano, Rodriguez, Rodríguez-Moreno and Irigoien 2025, arXiv 2509.05023; MIT)."
)


def evened(idle: MotionHmm) -> MotionHmm:
    """Some of the recorded people hardly moved, and others fidgeted. A character should do neither, whatever the seed.

    So the people are nearly averaged and the states last less long, with a little more speed for the bursts that this
    loses. The head looks around less far, and is led back to its posture sooner.
    """
    return replace(
        idle,
        variety=0.1,
        transitions=(idle.transitions + idle.occupancy) / 2,
        styles=idle.styles + 0.15 * np.eye(STYLE)[SPEEDS].sum(axis=0),
        spreads=0.4 * idle.spreads,
        reach=np.array([12.0, 20.0, 7.0]),
        pull=idle.pull + 1.6,
    )


def fit_generating_parts(clips: list[Clip], seed: int = 0) -> Model:
    """The codebook also sees mirror images, so that its kinemes favour neither side."""
    motions = [clip.motion for clip in clips]
    codebook = fit_codebook(motions + [motion.flipped(["yaw", "roll"]) for motion in motions], CodebookSettings())
    hmms, generator = fit_generator(clips, codebook, seed)
    hmms = MotionHmms(hmms.by_emotion | {"idle": evened(hmms.by_emotion["idle"])})
    return Model(CREDIT).with_parts(codebook=codebook, hmms=hmms, performer=generator)


def with_recorded_chest(clip: Clip) -> Clip:
    """MPI has each clip's chest in a file of its own, at a lower rate."""
    chest = read_motion(CORPORA / "mpi" / "chest" / Path(clip.motion.source.name).name, ReadOptions(units="degrees"))
    return replace(clip, motion=replace(clip.motion.at(chest.times), chest=chest.angles))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--recogniser", action="store_true", help="keep the other parts as they are")
    alone, mpi = parser.parse_args().recogniser, read_corpus(CORPORA / "mpi")
    clips = mpi + read_corpus(CORPORA / "reactidle")
    if alone:
        model = load_model(OUTPUT)
    else:
        chest = fit_chest([with_recorded_chest(clip).motion for clip in mpi])
        model = fit_generating_parts(clips).with_parts(chest=chest)
    recogniser = fit_shipped_recogniser(clips, gather(clips, model), model.codebook)
    model.with_parts(recogniser=recogniser).save(OUTPUT, force=True)


if __name__ == "__main__":
    with reporting():
        main()
