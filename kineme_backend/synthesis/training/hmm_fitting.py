"""Fitting each emotion's HMM to the kinemes, the style and the posture of its recordings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ...progress import steps
from ..hmm import MotionHmm, MotionHmms
from ..style import SPEEDS, STYLE, phrase_frames, style_of
from .baum_welch import JointHmm
from .recordings import Recording, group_means

MOST_STATES, HOPS_A_STATE = 6, 80
REACHED, LEAST_REACH_DEG = 99, 0.05
"""The per cent of the recorded poses that lie within the reach."""


def fit_motion_hmms(
    recordings: Sequence[Recording], emotions: Sequence[str], codebook: Codebook, states: int | None = None
) -> tuple[MotionHmms, Array, list[Recording]]:
    """The HMMs, each speaker's (speakers, STYLE) offset from them, and the recordings with their states decoded."""
    observed = [_observations(recording, codebook) for recording in recordings]
    lengths = np.array([len(own) for own in observed])
    owners, speakers = np.repeat([(r.emotion, r.speaker) for r in recordings], lengths, axis=0).T
    observations = np.concatenate(observed)
    styles = observations[:, 1:-1]
    offsets = group_means(styles - group_means(styles, owners)[owners], speakers)
    # Otherwise the states would tell the speakers apart, and not what each of them does over time.
    styles -= offsets[speakers]
    hmms, decoded, has_postures = {}, list(recordings), codebook.settings.recipe == "movement"
    for emotion, name in enumerate(steps(emotions, "Fitting HMMs")):
        own = [n for n, recording in enumerate(recordings) if recording.emotion == emotion]
        rows = observations[owners == emotion]
        count = states or int(np.clip(len(rows) // HOPS_A_STATE, 1, MOST_STATES))
        by_speed = rows[:, 1:][:, SPEEDS].sum(axis=1).argsort().argsort() * count // len(rows)
        fitted = JointHmm(count, len(codebook.names)).fit_from(by_speed, rows, lengths[own].tolist())
        poses = np.concatenate([recordings[n].angles for n in own])
        reach = np.percentile(np.abs(poses - poses.mean(axis=0) * has_postures), REACHED, axis=0) + LEAST_REACH_DEG
        postures = np.tile(poses.mean(axis=0), (count, 1))
        postures[:, 0] = fitted.means_[:, -1]
        shares = np.bincount(speakers[owners == emotion], minlength=len(offsets)) / len(rows)
        tables = fitted.startprob_, fitted.transmat_, fitted.emissionprob_
        spreads = np.linalg.cholesky(fitted.covars_[:, :STYLE, :STYLE])
        hmms[name] = hmm = MotionHmm(
            *tables, fitted.means_[:, :STYLE], spreads, postures * has_postures, reach, np.zeros(3), shares
        )
        for n, path in zip(own, np.split(fitted.predict(rows, lengths[own]), lengths[own].cumsum()[:-1]), strict=True):
            decoded[n] = replace(
                recordings[n], states=path, postures=hmm.postures[path], odds=np.log(hmm.emissions)[path]
            )
    return MotionHmms(hmms), offsets, decoded


def _observations(recording: Recording, codebook: Codebook) -> Array:
    """For each hop: the kineme that begins, and the style vector and mean pitch of the phrase around that kineme."""
    settings, angles = codebook.settings, recording.angles
    starts, phrase = (
        np.arange(0, len(angles) - settings.window + 1, settings.hop),
        min(phrase_frames(settings), len(angles)),
    )
    kinemes = codebook.label(angles[starts[:, None] + np.arange(settings.window)])
    phrases = angles[
        np.clip(starts + (settings.window - phrase) // 2, 0, len(angles) - phrase)[:, None] + np.arange(phrase)
    ]
    return np.column_stack([kinemes, style_of(phrases), phrases[..., 0].mean(axis=1)])
