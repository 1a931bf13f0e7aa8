"""Rehearsals. Fed its own motion, the network drifts from its recordings, mostly toward fewer holds."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..kinemes.codebook import Codebook
from ..kinemes.hmm import EmotionHmms
from ..progress import steps
from .examples import Examples
from .manner import MANNER, luck, manner_of, phrase_frames
from .performer import Performer
from .rollout import Plan, roll_out
from .senses import SENSES

TRUST = (1.0, 0.8, 0.6, 0.5, 0.35, 0.25)
"""How much of each rehearsal's miss is put right. Less and less, so that chance averages out."""
MAX_STEP = 0.5
PRIOR_PHRASES = 150
"""An emotion's own miss counts as much as that of all emotions once it is known from this many phrases."""


def calibrated(
    performer: Performer,
    examples: Examples,
    codebook: Codebook,
    hmms: EmotionHmms,
    phrases: int,
    rng: np.random.Generator,
) -> Performer:
    """So that each emotion's performed manners, kinemes and posture are, on average, those of its recordings."""
    count, kinemes = len(performer.emotions), len(codebook.names)
    chains = [hmms.by_emotion[emotion] for emotion in performer.emotions]
    hops = -(-phrase_frames(codebook.settings) // codebook.settings.hop)
    owners = np.arange(phrases) * count // phrases
    members = np.eye(count)[owners]
    mixes = members.repeat(hops, axis=0)
    scatter = np.mean([np.var(examples.manners[examples.owners == owner], axis=0) for owner in range(count)], axis=0)

    def average(misses: Array) -> Array:
        own = members.T @ (misses - misses.mean(axis=0)) / (members.sum(axis=0)[:, None] + PRIOR_PHRASES)
        return np.asarray(misses.mean(axis=0) + own)

    for trust in steps(TRUST, "Rehearsing"):
        contexts = performer.contexts(mixes, *luck(len(mixes), codebook.settings, rng))
        plan = Plan.as_recorded(contexts, mixes, kinemes)
        angles, sampled = roll_out(plan, performer.network, codebook, chains, rng)
        asked = contexts[:, :MANNER].reshape(phrases, hops, MANNER).mean(axis=1)
        asked -= (performer.manners + performer.corrections - performer.usual_manner)[owners]
        performed = manner_of(angles.reshape(phrases, -1, 3)) - performer.manners[owners]
        response = np.linalg.solve(asked.T @ asked + 4 * np.eye(MANNER), asked.T @ performed + 2 * np.eye(MANNER))
        undo = np.linalg.solve(response.T @ response + 0.02 * np.eye(MANNER), response.T)
        # What the luck of the draw explains is no miss.
        chance = asked - performer.gains * (performer.casting @ performer.habits)[owners]
        step = np.clip(average(chance @ response - performed) @ undo, -MAX_STEP, MAX_STEP)
        gains = performer.gains * ((scatter + 0.01) / (performed.var(axis=0) + 0.01)) ** (0.7 * trust)

        shares = (sampled.reshape(phrases, hops, 1) == np.arange(kinemes)).mean(axis=1)
        wanted = examples.follows[:, -1] + 0.02
        gate = performer.network.gate.copy()
        gate[SENSES + MANNER :][:count] -= trust * np.clip(average(shares + 0.02 - wanted[owners]) / wanted, -1, 1)
        performer = replace(
            performer,
            network=replace(performer.network, gate=gate),
            corrections=performer.corrections + trust * step,
            gains=np.clip(gains, 0.5, 1.5),
        )
    if codebook.settings.recipe == "paper":
        return performer
    return replace(performer, postures=performer.postures - average(angles.reshape(phrases, -1, 3).mean(axis=1)))
