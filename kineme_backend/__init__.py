"""Head motion: read it, find its kinemes, label it and generate more.

These names are the public API. Each is imported when first used, so that a script loads only what it needs.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "analysis": ("Analysis", "analyze", "speaker_baseline"),
    "applying": ("apply",),
    "batch.pool": ("Pool",),
    "batch.shot_list": ("run_shot_list",),
    "cleaning": ("clean",),
    "corpus": ("Clip",),
    "emotion.estimator": ("EmotionClassifier",),
    "emotion.evaluation": ("Folds", "evaluate"),
    "emotion.settings": ("TrainingSettings",),
    "errors": ("KinemeError",),
    "formats": ("ReadOptions", "convert", "read_corpus", "read_motion", "read_spans", "write_motion", "write_spans"),
    "kinemes.estimator": ("KinemeEncoder",),
    "kinemes.settings": ("CodebookSettings",),
    "model": ("Model", "load_model"),
    "motion": ("HeadMotion",),
    "movement": ("detect",),
    "movement.evaluation": ("evaluate_detector",),
    "movement.training": ("DetectorSettings", "train_detector"),
    "rendering": ("RenderSettings", "Take", "render", "render_gallery"),
    "retarget.settings": ("LayerSettings", "RigChoice"),
    "spans": ("Span",),
    "synthesis.direction": ("Cue", "Direction", "Gesture", "Sound"),
    "synthesis.generation": ("generate", "perform", "redo"),
    "synthesis.style": ("adapt_style",),
    "training": ("train",),
    "video.jitter": ("remove_jitter",),
    "video.tracking": ("track",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
