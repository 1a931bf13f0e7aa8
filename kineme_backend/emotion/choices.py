"""The names that a user can choose from. The commands import this, so it imports nothing heavy."""

from typing import Literal

Method = Literal["default", "hmm", "lstm", "svm-baseline", "hmm-baseline"]
Task = Literal["categorical", "valence", "arousal"]
FoldUnit = Literal["speaker", "clip", "series"]
