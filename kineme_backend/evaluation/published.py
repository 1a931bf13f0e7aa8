"""The figures of Samanta and Guha, "Emotion Sensing From Head Motion Capture", tables I and II."""

from typing import NamedTuple


class Published(NamedTuple):
    """Precision and recall are in the order of the experiment's classes."""

    precision: tuple[float, ...]
    recall: tuple[float, ...]
    accuracy: float
    macro_f1: float
    kappa: float


class Experiment(NamedTuple):
    """counts: the paper's series in each class."""

    title: str
    counts: dict[str, int]
    results: dict[str, Published]


SERIES = 299
# The paper's prose gives these four numbers to the emotions in another order. Only this one fits its accuracies.
_EMOTIONS = {"sadness": 93, "anger": 36, "neutral": 23, "joy": 17}
EXPERIMENTS = {
    "valence": Experiment(
        "Table I: positive against negative valence",
        {"positive": 105, "negative": 194},
        {
            "hmm-baseline": Published((0.40, 0.68), (0.38, 0.70), 0.585, 0.54, 0.08),
            "svm-baseline": Published((0.40, 0.68), (0.40, 0.68), 0.578, 0.54, 0.08),
            "hmm": Published((0.45, 0.74), (0.62, 0.59), 0.602, 0.59, 0.20),
            "lstm": Published((0.46, 0.76), (0.66, 0.58), 0.605, 0.60, 0.21),
        },
    ),
    "arousal": Experiment(
        "Table I: high against low arousal",
        {"high": 185, "low": 114},
        {
            "hmm-baseline": Published((0.64, 0.39), (0.36, 0.68), 0.478, 0.48, 0.03),
            "svm-baseline": Published((0.64, 0.40), (0.49, 0.56), 0.515, 0.51, 0.04),
            "hmm": Published((0.75, 0.67), (0.83, 0.56), 0.729, 0.70, 0.41),
            "lstm": Published((0.76, 0.77), (0.90, 0.54), 0.762, 0.73, 0.47),
        },
    ),
    "three": Experiment(
        "Table II: three emotions",
        {emotion: count for emotion, count in _EMOTIONS.items() if emotion != "joy"},
        {
            "hmm-baseline": Published((0.64, 0.43, 0.12), (0.34, 0.42, 0.35), 0.362, 0.35, 0.06),
            "svm-baseline": Published((0.69, 0.24, 0.17), (0.77, 0.17, 0.17), 0.539, 0.37, 0.11),
            "hmm": Published((0.85, 0.45, 0.30), (0.59, 0.81, 0.30), 0.598, 0.53, 0.35),
            "lstm": Published((0.85, 0.43, 0.38), (0.65, 0.78, 0.26), 0.618, 0.53, 0.36),
        },
    ),
    "four": Experiment(
        "Table II: four emotions",
        _EMOTIONS,
        {
            "hmm-baseline": Published((0.54, 0.47, 0.12, 0.20), (0.28, 0.22, 0.26, 0.65), 0.302, 0.29, 0.07),
            "svm-baseline": Published((0.63, 0.33, 0.17, 0.22), (0.70, 0.22, 0.17, 0.24), 0.479, 0.33, 0.14),
            "hmm": Published((0.81, 0.40, 0.33, 0.13), (0.59, 0.64, 0.30, 0.18), 0.521, 0.41, 0.29),
            "lstm": Published((0.87, 0.34, 0.35, 0.18), (0.51, 0.83, 0.26, 0.12), 0.503, 0.39, 0.28),
        },
    ),
}
