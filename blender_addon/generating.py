"""New takes for one character or for many: for all of them, or for none."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import bpy

from kineme_backend.api.generation import Performance, generate, generate_many
from kineme_backend.core.errors import KinemeError, naming
from kineme_backend.model import Model
from kineme_backend.retarget.settings import LayerSettings, Look
from kineme_backend.synthesis.conversation import Role, converse
from kineme_backend.synthesis.direction import Direction

from .controls import DIRECTIONS
from .directing import direction_from, lines_of
from .models import scene_model
from .performing import keying_of, layer_settings, put_take, refresh, to_generate
from .scene.cast import looks_follow_lines, set_looks
from .scene.changes import all_or_nothing
from .scene.clock import frame_rate, to_frames, to_seconds
from .scene.labels import newer_data
from .scene.layer import check_layer, find_layer
from .scene.migration import upgrade_character
from .scene.selection import partners


class Request(NamedTuple):
    """`controls` has the properties of `Feeling`, `Directing`, `Keying` and `Stretch`."""

    armature: bpy.types.Object
    controls: Any


def panel_controls(armature: bpy.types.Object, scene: bpy.types.Scene, **changes: Any) -> Any:
    """What the character's panels show, as the controls of a `Request`."""
    panel = armature.kineme
    frames = panel if panel.custom_range else scene
    shown = {name: getattr(panel, name) for name in DIRECTIONS} | keying_of(armature)
    return SimpleNamespace(**shown | {"frame_start": frames.frame_start, "frame_end": frames.frame_end} | changes)


def _bring_up_to_date(armature: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if reason := newer_data(armature):
        raise KinemeError(reason)
    upgrade_character(armature, scene)


def key_with(armature: bpy.types.Object, scene: bpy.types.Scene, name: str, value: Any) -> None:
    """Change one of the character's keying settings, and its layer with it."""
    with all_or_nothing() as change:
        change(armature.kineme, **{name: value})
        if find_layer(armature):
            _bring_up_to_date(armature, scene)
            refresh(armature, scene, panel_controls(armature, scene))


def role_of(request: Request, scene: bpy.types.Scene, first: int, last: int) -> Role:
    """The character's direction over these frames. In a conversation it hears the others, and has looks."""
    armature, controls = request
    direction = replace(direction_from(controls, scene, armature, first, last), **to_generate(controls, armature))
    others = {other.name: _speaking(other, scene, first) for other in partners(armature, scene)}
    if not others:
        return Role(direction, ())
    role = converse({armature.name: direction} | others)[armature.name]
    return replace(role, direction=direction) if controls.dialogue == "NONE" else role


def _speaking(armature: bpy.types.Object, scene: bpy.types.Scene, first: int) -> Direction:
    """A partner's lines, with time 0 at the frame `first`. Its sound file begins with its own motion."""
    panel = armature.kineme
    begins = (panel if panel.custom_range else scene).frame_start
    lines = () if panel.listening else lines_of(panel, scene, armature, begins)
    return Direction(audio=lines, seed=panel.seed).shifted(to_seconds(begins, scene, first))


def generate_takes(requests: Sequence[Request], scene: bpy.types.Scene) -> None:
    """Nothing is changed until every character's motion has been made."""
    roles, layers = [], []
    for request in requests:
        _bring_up_to_date(request.armature, scene)
        with _naming(request, requests):
            roles.append(role_of(request, scene, request.controls.frame_start, request.controls.frame_end))
        layers.append(_settings(request, roles[-1], scene))
    performances = _performed(requests, [role.direction for role in roles], scene_model(scene))
    for request, performance, settings in zip(requests, performances, layers, strict=True):
        with _naming(request, requests):
            check_layer(request.armature, performance.motion, scene, settings)
    for (armature, controls), role, performance, settings in zip(requests, roles, performances, layers, strict=True):
        if looks_follow_lines(armature):
            set_looks(armature, scene, settings.looks, controls.frame_start)
        emotion = " and ".join(filter(None, (controls.emotion, controls.blend_with))).capitalize()
        name = f"{emotion}, seed {role.direction.seed}"
        put_take(armature, scene, performance.motion, settings, name, performance, role.direction)


def _naming(request: Request, requests: Sequence[Request]) -> AbstractContextManager[None]:
    return naming(request.armature.name if len(requests) > 1 else None)


def _performed(requests: Sequence[Request], directions: Sequence[Direction], model: Model) -> list[Performance]:
    try:
        return generate_many(directions, model)
    except KinemeError:
        # Among several, find whose direction it was.
        for request, direction in zip(requests, directions, strict=True) if len(requests) > 1 else ():
            with naming(request.armature.name):
                generate(direction, model)
        raise


def _settings(request: Request, role: Role, scene: bpy.types.Scene) -> LayerSettings:
    armature, controls = request
    settings = layer_settings(controls, controls.frame_start, armature)
    if looks_follow_lines(armature):
        settings = replace(settings, looks=tuple(_on_frame(look, scene) for look in role.looks))
    return settings


def _on_frame(look: Look, scene: bpy.types.Scene) -> Look:
    """As the list of looks will hold it."""
    return replace(look, time=round(to_frames(look.time, scene)) / frame_rate(scene))
