"""Closed-loop calibration. Fed its own motion, the network drifts from its recordings, mostly toward fewer holds.

Trial takes are generated, and what the networks are asked for is corrected until the style of the takes is on average
that of the recordings.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ...progress import listening, steps
from ..generator.history import STEP
from ..generator.parameters import OUTPUTS, SPREADS, Generator
from ..generator.plan import sample_plan
from ..generator.rollout import roll_out
from ..hmm import MotionHmm, MotionHmms
from ..style import SPEEDS, STYLE, phrase_frames, style_of
from .critic import with_better_critic
from .recordings import Recording, group_means
from .target import Target

TRUST = (1.0, 0.8, 0.6, 0.5, 0.5, 0.4, 0.25)
"""How much of each trial's miss is put right. Less and less, so that chance averages out."""
MAX_STEP = 0.5
PHRASES = 8
"""Of each trial take, after one in which it gets under way."""
FEWEST_TAKES, ROUNDS_A_TAKE = 12, 40
PRIOR_PHRASES = 60
"""An emotion's or a speaker's own miss counts as much as that of all once it is known from this many phrases."""
CRITIC_TRIALS, CRITIC_ROUNDS = (2, 3, 4), 2000
"""The trials that the critic learns from, where the network was fitted for at least this many rounds."""
PULL_STEP, MOST_PULL, LEAST_WANDER_DEG = 1.5, 4.0, 0.1
BRIEF_ROUNDS, SPREAD_STEP, CEILING_STEP = 300, 0.15, 0.5


def calibrated(
    hmms: MotionHmms, generator: Generator, recordings: Sequence[Recording], codebook: Codebook, rounds: int, seed: int
) -> tuple[MotionHmms, Generator]:
    """With corrected styles, pulls, offsets, mixings and gains, and a critic.

    `rounds` are those that the network was fitted for.
    """
    chains, target = list(hmms.by_emotion.values()), Target(recordings, _phrase_hops(codebook) * codebook.settings.hop)
    owners = np.resize(np.arange(len(chains)), max(len(chains), FEWEST_TAKES, rounds // ROUNDS_A_TAKE))
    emotions = np.eye(len(chains))[owners.repeat(PHRASES)]
    generator, rng = replace(generator, mixings=target.mixings), np.random.default_rng(seed)
    for trial, trust in enumerate(steps(TRUST, "Calibrating")):
        angles, contexts = _trial([chains[owner] for owner in owners], generator, codebook, (seed, trial))
        if codebook.settings.recipe == "movement":
            wander = np.sqrt(group_means(np.square(angles).mean(axis=1), owners.repeat(PHRASES))) + LEAST_WANDER_DEG
            pulls = np.array([hmm.pull for hmm in chains]) + PULL_STEP * trust * np.log(
                wander / (target.wander + LEAST_WANDER_DEG)
            )
            chains = [replace(hmm, pull=pull) for hmm, pull in zip(chains, pulls.clip(0, MOST_PULL), strict=True)]
        if trial in CRITIC_TRIALS and rounds >= CRITIC_ROUNDS:
            takes = [angles.reshape(len(owners), -1, 3)[owners == owner] for owner in range(len(chains))]
            generator = with_better_critic(generator, target.takes, list(map(list, takes)), codebook.settings, rng)
        asked, speakers = np.hsplit(contexts, [STYLE])
        misses = style_of(angles) - emotions @ target.by_emotion - speakers @ target.by_speaker
        if rounds < BRIEF_ROUNDS:
            _keep_moving(generator, trust * np.clip(-misses[:, SPEEDS].mean(axis=0), -1, 1))
            continue
        # What the luck of the draw explains is no miss, and shows how the network responds to what it is asked.
        usual = emotions @ [hmm.occupancy @ hmm.styles for hmm in chains] + speakers @ generator.offsets
        drawn = asked + generator.usual_style - usual
        response = np.linalg.solve(drawn.T @ drawn + 4 * np.eye(STYLE), drawn.T @ misses + 2 * np.eye(STYLE))
        undo = np.linalg.solve(response.T @ response + 0.02 * np.eye(STYLE), response.T)
        needed = (drawn @ response - misses) @ undo
        by_speaker = needed.mean(axis=0) + _shrunk(needed - needed.mean(axis=0), speakers)
        by_emotion = _shrunk(needed - speakers @ by_speaker, emotions)
        speaker_steps, emotion_steps = (trust * step.clip(-MAX_STEP, MAX_STEP) for step in (by_speaker, by_emotion))
        scatter = (speakers @ target.scatters).mean(axis=0)
        gains = generator.gains * ((scatter + 0.01) / (misses.var(axis=0) + 0.01)) ** (0.7 * trust)
        generator = replace(generator, offsets=generator.offsets + speaker_steps, gains=gains.clip(0.5, 1.5))
        chains = [replace(hmm, styles=hmm.styles + step) for hmm, step in zip(chains, emotion_steps, strict=True)]
    return MotionHmms(dict(zip(hmms.emotions, chains, strict=True))), generator


def _phrase_hops(codebook: Codebook) -> int:
    return -(-phrase_frames(codebook.settings) // codebook.settings.hop)


def _trial(
    hmms: list[MotionHmm], generator: Generator, codebook: Codebook, seed: tuple[int, int]
) -> tuple[Array, Array]:
    """A take of each HMM, cut into phrases: their degrees, and the mean context that the networks were given."""
    hops, phrases = _phrase_hops(codebook), len(hmms) * PHRASES
    plans = [
        sample_plan(hmm, generator, codebook.settings, (1 + PHRASES) * hops, (n, *seed)) for n, hmm in enumerate(hmms)
    ]
    with listening(None):
        angles = np.array(
            [angles[hops * codebook.settings.hop :] for angles, _ in roll_out(plans, generator, codebook)]
        )
    contexts = np.array([plan.contexts[hops:] for plan in plans], float).reshape(phrases, hops, -1)
    return angles.reshape(phrases, -1, 3), contexts.mean(axis=1)


def _shrunk(values: Array, members: Array) -> Array:
    """Each group's mean, drawn toward 0 where it has few members."""
    return np.asarray(members.T @ values / (members.sum(axis=0)[:, None] + PRIOR_PHRASES))


def _keep_moving(generator: Generator, miss: Array) -> None:
    """Widen or narrow each axis's Gaussians in place, for a briefly fitted network that does not yet follow a style.

    Each step's noise is measured in the last steps' jerk, so such a network can sink into stillness. It can also swing
    ever wider, whatever its noise, and then only a lower ceiling on that jerk slows it.
    """
    generator.mdn.last[-1].reshape(-1, OUTPUTS)[:, SPREADS] += np.tile(SPREAD_STEP * miss, STEP)
    generator.ceiling[:] *= np.exp(CEILING_STEP * np.minimum(miss, 0))
