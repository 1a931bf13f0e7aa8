"""The states of each emotion's HMM on a corpus, as a table and over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from ..corpus import Clip
from ..kinemes.codebook import Codebook
from ..motion import AXES
from ..synthesis.hmm import MotionHmms
from ..synthesis.states import state_names
from ..synthesis.style import SPEEDS
from ..synthesis.training.hmm_fitting import fit_motion_hmms
from ..synthesis.training.recordings import Recording, recordings_of
from .report import Table

SHOWN_S = 20.0
SHADES = ("#dbe9f6", "#fde3c8", "#d9f0d3", "#e7dcf0", "#fbd9dc", "#f2efc4", "#d2efee", "#e4e4e4")


@dataclass(frozen=True)
class States:
    hmms: MotionHmms
    recordings: list[Recording]
    codebook: Codebook

    @classmethod
    def fit(cls, clips: Sequence[Clip], codebook: Codebook, count: int | None) -> "States":
        hmms, _, decoded = fit_motion_hmms(*recordings_of(clips, codebook.settings), codebook, count)
        return cls(hmms, decoded, codebook)


def state_table(states: States) -> Table:
    settings, rows = states.codebook.settings, []
    for emotion, hmm in states.hmms.by_emotion.items():
        seconds = settings.hop / settings.rate_hz / np.maximum(1 - hmm.transitions.diagonal(), 1e-9)
        for n, name in enumerate(state_names(hmm)):
            speeds = ", ".join(f"{speed:.0f}" for speed in np.exp(hmm.styles[n, SPEEDS]) * settings.rate_hz)
            kinemes = "; ".join(states.codebook.names[k] for k in np.argsort(-hmm.emissions[n])[:2])
            lasts = f"{seconds[n]:.1f}" if len(seconds) > 1 else "always"
            rows.append(
                [emotion, name, f"{hmm.occupancy[n]:.0%}", lasts, speeds, f"{hmm.postures[n, 0]:+z.0f}", kinemes]
            )
    header = [
        "",
        "state",
        "of the time",
        "lasts (s)",
        "pitch, yaw, roll (°/s)",
        "posture's pitch (°)",
        "commonest kinemes",
    ]
    return Table("States of the HMMs", header, rows)


def states_over_time(states: States) -> Figure:
    """Each emotion's longest recording, shaded by its states."""
    settings, chains = states.codebook.settings, states.hmms.by_emotion
    figure = Figure((10, 0.4 + 1.45 * len(chains)))
    panels = figure.subplots(len(chains), squeeze=False)[:, 0]
    for number, (axes, (emotion, hmm)) in enumerate(zip(panels, chains.items(), strict=True)):
        shown = max((own for own in states.recordings if own.emotion == number), key=lambda own: len(own.angles))
        times = np.arange(len(shown.angles)) / settings.rate_hz
        firsts, names = np.flatnonzero(np.diff(shown.states, prepend=-1)), state_names(hmm)
        edges = np.r_[
            0, (firsts[1:] * settings.hop + (settings.window - settings.hop) / 2) / settings.rate_hz, times[-1]
        ]
        for state, start, end in zip(shown.states[firsts], edges, edges[1:].clip(max=SHOWN_S), strict=False):
            if start < SHOWN_S:
                axes.axvspan(start, end, facecolor=SHADES[state % len(SHADES)], edgecolor="white", linewidth=2)
                place = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "top", "size": 7}
                axes.text((start + end) / 2, 0.98, names[state].replace(", ", ",\n"), **place)
        axes.plot(times, shown.angles, linewidth=1, label=AXES)
        axes.set(xlim=(0, min(times[-1], SHOWN_S)), ylabel=f"{emotion} (°)")
        axes.margins(y=0.35)
    panels[-1].set_xlabel("seconds")
    panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
    return figure
