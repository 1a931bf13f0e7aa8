"""The trained detectors that a model file can hold."""

from .ensemble import EnsembleDetector
from .svm import ScaledSvmDetector, SvmDetector

Detector = EnsembleDetector | SvmDetector | ScaledSvmDetector
