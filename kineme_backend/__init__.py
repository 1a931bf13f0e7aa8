"""Head motion: read it, find its kinemes, label it and generate more.

These names are the public API. Each is imported when first used, so that a script loads only what it needs.
"""

from typing import TYPE_CHECKING

from .core.lazy import lazy_exports

if TYPE_CHECKING:
    from .api.accents import accent_notes as accent_notes
    from .api.accompanying import with_chest as with_chest, with_eyes as with_eyes
    from .api.analysis import Analysis as Analysis, analyze as analyze, speaker_baseline as speaker_baseline
    from .api.applying import apply as apply
    from .api.conversation import Actor as Actor, stage_conversation as stage_conversation
    from .api.generation import generate as generate, generate_many as generate_many, perform as perform
    from .api.prediction import predict as predict
    from .api.render_settings import RenderSettings as RenderSettings
    from .api.rendering import Take as Take, render as render, render_gallery as render_gallery
    from .api.revision import read_notes as read_notes, redo as redo, revise as revise, write_notes as write_notes
    from .api.shot_list import run_shot_list as run_shot_list
    from .api.style import adapt_style as adapt_style
    from .api.training import train as train
    from .cleaning import clean as clean
    from .core.errors import KinemeError as KinemeError
    from .corpus import Clip as Clip
    from .detectors.settings import DetectorSettings as DetectorSettings
    from .emotion.estimator import EmotionClassifier as EmotionClassifier
    from .emotion.settings import Folds as Folds, TrainingSettings as TrainingSettings
    from .evaluation.detection import evaluate_detector as evaluate_detector
    from .evaluation.recognition import evaluate as evaluate
    from .formats.annotations import read_spans as read_spans, write_spans as write_spans
    from .formats.manifest import read_corpus as read_corpus
    from .formats.motions import convert as convert, read_motion as read_motion, write_motion as write_motion
    from .formats.options import ReadOptions as ReadOptions
    from .kinemes.estimator import KinemeEncoder as KinemeEncoder
    from .kinemes.settings import CodebookSettings as CodebookSettings
    from .model import Model as Model, load_model as load_model
    from .motion import HeadMotion as HeadMotion
    from .movement.detection import detect as detect
    from .movement.training import train_detector as train_detector
    from .parallel.pool import Pool as Pool
    from .retarget.settings import LayerSettings as LayerSettings, Look as Look, RigChoice as RigChoice
    from .spans import Span as Span
    from .study.running import run_study as run_study
    from .study.settings import StudySettings as StudySettings
    from .synthesis.conversation import converse as converse
    from .synthesis.direction import (
        Cue as Cue,
        Direction as Direction,
        Gesture as Gesture,
        KinemeCue as KinemeCue,
        Sound as Sound,
    )
    from .tracking.jitter import remove_jitter as remove_jitter
    from .tracking.poses import track as track
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, __file__)
