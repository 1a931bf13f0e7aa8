"""Fit the shipped model on the MPI and ReActIdle corpora: `python -m tools.default_model`."""

from dataclasses import replace
from pathlib import Path

from kineme_backend.api.training import fit_shipped_recogniser
from kineme_backend.cli.terminal import reporting
from kineme_backend.corpus import Clip
from kineme_backend.formats import read_corpus
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.hmm_fitting import fit_hmms
from kineme_backend.model import DEFAULT_MODEL, Model
from kineme_backend.synthesis.training.fitting import fit_performer

ROOT = Path(__file__).parents[1]
CORPORA = ROOT.parent / "shared" / "corpora"
OUTPUT = ROOT / "assets" / DEFAULT_MODEL
PERFORMER_ROUNDS = 5000
CREDIT = (
    "Fitted on the MPI Emotional Body Expressions Database (Volkova, de la Rosa, Bülthoff and Mohler 2014, "
    "PLoS ONE 9(12): e113647; reported to be CC BY 4.0, which is unconfirmed, so no commercial use is promised) "
    "and on ReActIdle (Atxa Landa, Lazkano, Rodriguez, Rodríguez-Moreno and Irigoien 2025, arXiv 2509.05023; MIT)."
)


def fit_kinemes(clips: list[Clip]) -> dict[str, object]:
    """Mirror images are added, so that the kinemes and the HMMs favour neither side."""
    clips = clips + [replace(clip, motion=clip.motion.flipped(["yaw", "roll"])) for clip in clips]
    motions = [clip.motion for clip in clips]
    codebook = fit_codebook(motions)
    hmms = fit_hmms(codebook.encode_all(motions), [str(clip.emotion) for clip in clips], len(codebook.names))
    return {"codebook": codebook, "hmms": hmms}


def main() -> None:
    mpi = read_corpus(CORPORA / "mpi")
    clips = mpi + read_corpus(CORPORA / "reactidle")
    model = Model(CREDIT).with_parts(**fit_kinemes(clips))
    performer = fit_performer(clips, model.codebook, model.hmms, rounds=PERFORMER_ROUNDS)
    model.with_parts(performer=performer, recogniser=fit_shipped_recogniser(mpi, model.codebook)).save(OUTPUT)


if __name__ == "__main__":
    with reporting():
        main()
