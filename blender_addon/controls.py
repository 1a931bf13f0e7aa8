"""Controls that both a panel and an operator have. Those that are the backend's options come from its settings."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from kineme_backend.core.options import Option, options_of
from kineme_backend.formats.options import ReadOptions
from kineme_backend.retarget.settings import LAST_FRAME, LayerSettings
from kineme_backend.synthesis.direction import MAX_INTENSITY, Direction, Gesture, KinemeCue
from kineme_backend.synthesis.notes.kinds import MAX_POSE_DEG, MAX_SCALE

OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
"""A production's rig is often a library override, on which any other property is locked and is not saved."""
AUTOMATIC, UNSET = "AUTO", {int: -1, float: 0}
RENAMED = {"source_up": "up", "source_forward": "forward"}
"""The options whose property has another name."""

# The scene's frames and rate, and the lists, stand in for what is left out.
DIRECTION = options_of(Direction, without=("seconds", "fps", "kinemes", "eyes", "body"))
FEELING = [option for option in DIRECTION if option.name in ("emotion", "intensity")]
KEYING = options_of(LayerSettings, without=("start_frame",))
GESTURE = options_of(Gesture, without=("time",))
CUE = [
    replace(option, low=0, default=0, slider_end=60, help="Seconds from the start of the sequence.")
    if option.name == "time"
    else option
    for option in options_of(KinemeCue, without=("kineme",))
]
READING = options_of(ReadOptions, without=("flip", "neutral"))


def control(kind: Any, name: str, description: str, **details: Any) -> Any:
    """A property that cannot be keyed: ours are read once, when motion is made."""
    return kind(name=name, description=description, **{"options": set(), "override": OVERRIDABLE} | details)


def frame(name: str, description: str, default: int = 1) -> Any:
    return control(IntProperty, name, description, default=default, min=-LAST_FRAME, max=LAST_FRAME)


def number(name: str, description: str, default: float, low: float, high: float, subtype: str = "FACTOR") -> Any:
    return control(FloatProperty, name, description, default=default, min=low, max=high, subtype=subtype)


def switch(name: str, description: str, default: bool = False) -> Any:
    return control(BoolProperty, name, description, default=default)


def text(name: str, description: str, default: str = "") -> Any:
    return control(StringProperty, name, description, default=default)


def choice(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    return control(EnumProperty, name, description, items=items)


def path(name: str, description: str) -> Any:
    relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return control(StringProperty, name, description, subtype="FILE_PATH", options=relative)


def property_name(option: Option) -> str:
    return RENAMED.get(option.name, option.name)


def _property(option: Option) -> Any:
    """Blender has no None, so where that is the default, a value that means nothing else stands for it."""
    name = option.label or property_name(option).replace("_", " ").title()
    description, is_optional = option.help.removesuffix("."), option.default is None
    if option.choices:
        items = [(value, value.replace("-", " ").title() if len(value) > 2 else value, "") for value in option.choices]
        return choice(name, description, *[(AUTOMATIC, "Automatic", "As the file shows")] * is_optional, *items)
    if option.kind is Path:
        return path(name, description)
    if option.kind is bool:
        return switch(name, description, bool(option.default))
    if option.kind not in UNSET:
        return text(name, description, option.default or "")
    low, default = (UNSET[option.kind],) * 2 if is_optional else (option.low, option.default)
    description += f". {low} leaves it out" * is_optional
    if option.kind is int:
        return control(IntProperty, name, description, default=default, min=low, max=min(option.high, 2**31 - 1))
    shown = option.slider_end or option.high
    limits = {"default": default, "min": low, "max": option.high, "soft_max": shown}
    if option.count:
        return control(FloatVectorProperty, name, description, **limits)
    return control(FloatProperty, name, description, subtype="FACTOR" if shown <= 5 else "NONE", **limits)


def with_options(options: Iterable[Option]) -> Callable[[type], type]:
    """Give a class of controls a property for each option."""

    def decorate(controls: type) -> type:
        controls.__annotations__ |= {property_name(option): _property(option) for option in options}
        return controls

    return decorate


def calling(update: Callable[[Any, Any], None], declared: Any) -> Any:
    """The same property, with a function that Blender calls after each change."""
    return declared.function(**declared.keywords, update=update)


def values_of(controls: Any, options: Iterable[Option]) -> dict[str, Any]:
    """What the properties of these options hold, as their settings class takes it."""
    return {option.field: _value(option, getattr(controls, property_name(option))) for option in options}


def _value(option: Option, held: Any) -> Any:
    if option.default is None and option.kind is not bool and held in ("", AUTOMATIC, UNSET.get(option.kind)):
        return None
    if option.kind is Path:
        return bpy.path.abspath(held)
    return tuple(held) if option.count else option.read(held) if isinstance(held, str) else held


def names(*groups: type) -> list[str]:
    """The properties of some of the classes below."""
    return [name for group in groups for name in group.__annotations__]


@with_options(FEELING)
class Feeling:
    pass


@with_options(option for option in DIRECTION if option not in FEELING)
class Directing:
    blend_with: text("Blend With", "A second emotion to mix in")
    blend: number("Blend", "The second emotion's share", 0.5, 0, 1)
    timeline: choice(
        "Changes",
        "Where changes of emotion come from. The main emotion plays wherever they give none",
        ("NONE", "None", "One emotion throughout"),
        ("LIST", "List", "The list in the Generate panel"),
        ("MARKERS", "Markers", "Markers named like joy, joy+fear or sad@2.5, each until the next"),
        ("FILE", "File", "A span file: start, end, label, in seconds from the start of the motion"),
    )
    timeline_file: path("File", "A span CSV with the columns start, end and label")
    dialogue: choice(
        "Sound",
        "Speech for the head to follow",
        ("NONE", "None", "No dialogue"),
        ("SCENE", "Scene", "The sound strips in the scene's Video Sequencer, as placed and trimmed"),
        ("FILE", "File", "A sound file that begins with the motion"),
    )
    sound_strip: text("Strip", "The name of a sound strip or a meta strip that holds this character's lines")
    sound_channel: control(
        IntProperty, "Channel", "A channel of the Video Sequencer that holds this character's lines. 0 is none", min=0
    )
    marker_gestures: switch("From Markers", "Also make a gesture at each marker named like nod, shake x3 or turn left")


DIRECTIONS = names(Feeling, Directing)
SPEECH = ("dialogue", "audio", "sound_strip", "sound_channel", "listening")
"""Those of the `DIRECTIONS` that say which lines are the character's."""


@with_options(KEYING)
class Keying:
    pass


@with_options(READING)
class Reading:
    """What a file may leave open."""


LISTS = {"sequence": "sequence_index", "cues": "cues_index", "gestures": "gestures_index", "looks": "looks_index"}
"""A character's lists, and the property that holds each one's highlighted item."""


class Stretch:
    frame_start: frame("Start", "The first frame")
    frame_end: frame("End", "The last frame", 250)


@with_options(GESTURE)
class Gesturing:
    frame: frame("Frame", "Where the gesture begins")


class Looking:
    frame: frame("Frame", "From this frame until the next look, the character faces the target")
    amount: number("Influence", "How far the head turns to the target", 1, 0, 1)


class Picking:
    kineme: text("Kineme", "The kineme's name in the model")


@with_options(CUE)
class Cueing:
    pass


NOTE_KINDS = (
    ("SCALE", "Scale", "Make the movement smaller or larger over some frames", "FULLSCREEN_ENTER", 0),
    ("HOLD", "Hold", "A moving hold: the head stays where it is over some frames, without freezing", "PAUSE", 1),
    ("POSE", "Pose", "The head passes through the pose that you have given it in the viewport", "POSE_HLT", 2),
    ("HIT", "Hit", "An accent, whose furthest point lands on the frame", "KEYTYPE_KEYFRAME_VEC", 3),
    ("GESTURE", "Gesture", "A nod, a shake, a tilt or a turn", "IPO_ELASTIC", 4),
    ("KINEME", "Kineme", "One of the model's kinemes, added to the motion", "FCURVE", 5),
    ("REDO", "Redo", "New motion over some frames", "LOOP_BACK", 6),
)


@with_options(replace(option, name="gesture") if option.name == "kind" else option for option in GESTURE)
class Noting:
    kind: control(EnumProperty, "Kind", "What the note asks for", items=NOTE_KINDS)
    factors: control(
        FloatVectorProperty,
        "Factors",
        "How large the movement becomes on this axis",
        default=(0.5,) * 3,
        min=0,
        max=MAX_SCALE,
        soft_max=3,
    )
    pose: control(
        FloatVectorProperty,
        "Pose",
        "Degrees, on top of your own animation. Pitch lifts the chin, and yaw turns to the character's left",
        min=-MAX_POSE_DEG,
        max=MAX_POSE_DEG,
        step=50,
        precision=1,
    )
    kineme: text("Kineme", "The kineme's name or number in the model")
    emotion: text("Emotion", "What the new motion expresses. If empty, what the take does there")
    intensity: control(
        FloatProperty, "Intensity", "Of the emotion. -1 keeps the take's", default=-1, min=-1, max=MAX_INTENSITY
    )
    seed: control(IntProperty, "Seed", "Each seed gives other motion. -1 keeps the take's", default=-1, min=-1)


class Sampling:
    source: choice(
        "Motion",
        "Which of the character's head motion to take",
        ("ALL", "As Seen", "All the animation together, as it plays"),
        ("OWN", "Own Animation", "The rig's own action and strips, without the Kineme layer"),
        ("LAYER", "Kineme Layer", "Only the imported or generated take, at its own rate"),
    )


class Training:
    corpus: path(
        "Takes", "A manifest CSV with path, emotion and speaker, or a folder with a subfolder for each emotion"
    )
    emotions: text("Emotions", "Learn only these, separated by commas. If empty, all")


class Styling:
    take_file: path("Or a File", "A motion file to learn the style from, instead of the character's motion")
