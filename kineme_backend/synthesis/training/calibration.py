"""Rehearsals. Fed its own motion, the network drifts from its recordings, mostly toward fewer holds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ...kinemes.hmm import EmotionHmms
from ...kinemes.settings import CodebookSettings
from ...progress import steps
from ..generator.manner import MANNER, luck, manner_of, phrase_frames
from ..generator.network import OUTPUTS, SPREADS
from ..generator.performer import Performer
from ..generator.rollout import Plan, roll_out
from ..generator.senses import SENSES, STEP

TRUST = (1.0, 0.8, 0.6, 0.5, 0.35, 0.25)
"""How much of each rehearsal's miss is put right. Less and less, so that chance averages out."""
MAX_STEP = 0.5
BRIEF_STRETCHES, SPREAD_STEP, CEILING_STEP = 30, 0.15, 0.5
PRIOR_STRETCHES = 200
"""An emotion's own miss counts as much as that of all emotions once it is known from this many stretches."""


def stretch_frames(settings: CodebookSettings) -> int:
    """Half a phrase, in whole hops. Whole phrases cover a short recording too unevenly to compare by."""
    return -(-phrase_frames(settings) // (2 * settings.hop)) * settings.hop


def keep_moving(performer: Performer, codebook: Codebook, hmms: EmotionHmms, rng: np.random.Generator) -> None:
    """Adjust the network's Gaussians and ceiling in place, until each axis is about as fast as it was recorded.

    Each step's noise is measured in the last steps' roughness, so a network that has had few rounds of fitting can
    sink into stillness, and does not yet follow the manners by which `calibrated` steers. It can also swing
    ever wider, whatever its noise, and then only a lower ceiling on that roughness slows it.
    """
    settings, count = codebook.settings, len(performer.emotions)
    chains = [hmms.by_emotion[emotion] for emotion in performer.emotions]
    owners = np.arange(BRIEF_STRETCHES) * count // BRIEF_STRETCHES
    mixes = np.eye(count)[owners].repeat(stretch_frames(settings) // settings.hop, axis=0)
    spreads = performer.network.last[-1].reshape(-1, OUTPUTS)[:, SPREADS]
    ceiling, highest = performer.network.ceiling, performer.network.ceiling.copy()
    for trust in TRUST:
        plan = Plan.as_recorded(performer.contexts(mixes, *luck(len(mixes), settings, rng)), mixes, settings.kinemes)
        angles, _ = roll_out(plan, performer.network, codebook, chains, rng)
        misses = performer.manners[owners] - manner_of(angles.reshape(BRIEF_STRETCHES, -1, 3))
        miss = np.clip(misses[:, :3].mean(axis=0), -1, 1)
        spreads += np.tile(SPREAD_STEP * trust * miss, STEP)
        ceiling[:] = np.minimum(ceiling * np.exp(CEILING_STEP * trust * miss), highest)


def calibrated(
    performer: Performer,
    recorded: Sequence[Array],
    shares: Array,
    codebook: Codebook,
    hmms: EmotionHmms,
    phrases: int,
    rng: np.random.Generator,
) -> tuple[Performer, Array]:
    """A performer whose manners and kinemes are on average the recorded ones, and its (emotions, 3) mean poses.

    recorded: for each emotion, (n, MANNER) manners over `stretch_frames`. shares: (emotions, kinemes).
    """
    settings, count = codebook.settings, len(performer.emotions)
    chains = [hmms.by_emotion[emotion] for emotion in performer.emotions]
    hops, stretches = stretch_frames(settings) // settings.hop, 2 * phrases
    owners = np.arange(stretches) * count // stretches
    members = np.eye(count)[owners]
    mixes = members.repeat(hops, axis=0)
    means, scatter = np.array([own.mean(axis=0) for own in recorded]), np.mean([own.var(axis=0) for own in recorded], 0)

    def by_emotion(misses: Array) -> Array:
        own = members.T @ (misses - misses.mean(axis=0)) / (members.sum(axis=0)[:, None] + PRIOR_STRETCHES)
        return np.asarray(misses.mean(axis=0) + own)

    for trust in steps(TRUST, "Rehearsing"):
        contexts = performer.contexts(mixes, *luck(len(mixes), settings, rng))
        plan = Plan.as_recorded(contexts, mixes, settings.kinemes)
        angles, sampled = roll_out(plan, performer.network, codebook, chains, rng)
        angles = angles.reshape(stretches, -1, 3)
        misses = manner_of(angles) - means[owners]
        # What the luck of the draw explains is no miss, and shows how the network responds to what it is asked.
        usual = performer.manners + performer.corrections + performer.gains * (performer.casting @ performer.habits)
        drawn = contexts[:, :MANNER].reshape(stretches, hops, -1).mean(axis=1) + performer.usual_manner - usual[owners]
        response = np.linalg.solve(drawn.T @ drawn + 4 * np.eye(MANNER), drawn.T @ misses + 2 * np.eye(MANNER))
        undo = np.linalg.solve(response.T @ response + 0.02 * np.eye(MANNER), response.T)
        step = np.clip(by_emotion(drawn @ response - misses) @ undo, -MAX_STEP, MAX_STEP)
        gains = performer.gains * ((scatter + 0.01) / (misses.var(axis=0) + 0.01)) ** (0.7 * trust)

        surplus = (sampled.reshape(stretches, hops, 1) == np.arange(settings.kinemes)).mean(axis=1) - shares[owners]
        gate = performer.network.gate.copy()
        gate[SENSES + MANNER :][:count] -= trust * np.clip(by_emotion(surplus) / (shares + 0.02), -1, 1)
        network, corrections = replace(performer.network, gate=gate), performer.corrections + trust * step
        performer = replace(performer, network=network, corrections=corrections, gains=np.clip(gains, 0.5, 1.5))
    return performer, by_emotion(angles.mean(axis=1))
