"""Moving the HMMs, and tuning the networks, to one person's recordings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ..directing import favouring
from ..direction import NEUTRAL
from ..generator.parameters import Generator
from ..hmm import MotionHmm, MotionHmms
from .calibration import BRIEF_ROUNDS, calibrated
from .examples import Examples
from .fitting import learn_gate, learn_motion, with_speakers
from .hmm_fitting import fit_motion_hmms
from .recordings import Recording

ROUNDS, RATE = 120, 2e-3
CALIBRATION_ROUNDS = 3 * BRIEF_ROUNDS
"""The networks are well fitted already, so they are calibrated as after this many."""


def top_speed(recordings: Sequence[Recording]) -> float:
    """The mean degrees a frame of the fastest axis, in the liveliest recording."""
    return max(float(np.abs(np.diff(recording.angles, axis=0)).mean(axis=0).max()) for recording in recordings)


def adapted(
    hmms: MotionHmms, generator: Generator, recordings: Sequence[Recording], codebook: Codebook
) -> tuple[MotionHmms, Generator]:
    """With this person as the only speaker. Every emotion keeps its states, and its difference from the median emotion.

    A person's lopsidedness is part of their style, so nothing is mirrored.
    """
    rng, chains = np.random.default_rng(0), list(hmms.by_emotion.values())
    own, _, recordings = fit_motion_hmms([replace(r, speaker=0) for r in recordings], [NEUTRAL], codebook, states=1)
    person, examples = own.by_emotion[NEUTRAL], Examples(recordings, codebook, generator.size_edges)
    generator = with_speakers(generator, np.mean([hmm.speakers for hmm in chains], axis=0, keepdims=True))
    learn_motion(generator, examples, ROUNDS, RATE, rng)
    learn_gate(generator, examples, ROUNDS // 4, RATE, rng)

    means = np.array([hmm.occupancy @ hmm.styles for hmm in chains])
    shift = person.styles[0] - np.median(means, axis=0)
    odds = np.log(person.emissions[0] / np.mean([hmm.occupancy @ hmm.emissions for hmm in chains], axis=0))
    # The emotion nearest to the median stands for the person's average, and all are corrected as it is.
    nearest = np.abs(means + shift - person.styles[0]).sum(axis=1).argmin()
    average = _moved(chains[nearest], person.styles[0] - means[nearest], odds)
    trial, generator = calibrated(
        MotionHmms({NEUTRAL: average}), generator, recordings, codebook, CALIBRATION_ROUNDS, 0
    )
    shift += trial.by_emotion[NEUTRAL].styles[0] - average.styles[0]
    return MotionHmms({name: _moved(hmm, shift, odds) for name, hmm in hmms.by_emotion.items()}), generator


def _moved(hmm: MotionHmm, shift: Array, odds: Array) -> MotionHmm:
    return replace(hmm, emissions=favouring(hmm, odds), styles=hmm.styles + shift, speakers=np.ones(1))
