"""A conversation's scene, built and written. This replaces the session, so it is for a child process."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.api.conversation import Player
from kineme_backend.core.errors import KinemeError, naming
from kineme_backend.core.files import PathLike
from kineme_backend.retarget.settings import LayerSettings

from .clock import frame_rate, set_frame_rate
from .layer import apply_motion
from .moved import is_shipped
from .placing import CHEAT, place_characters
from .rig_files import armature_named, empty_scene, fit_range, open_rig, prepare_export, write_scene
from .sound import OLD_HANDLES, as_sounds, sound_strips, top_strips


def open_cast(
    players: Sequence[Player], rig: PathLike | None, size: tuple[int, int], fps: float
) -> tuple[Any, list[Any]]:
    """The scene and each player's armature. `size` and `fps` are for a scene that has none of its own."""
    if rig is not None:
        scene, _ = open_rig(rig, players[0].name, fps)
        return scene, [armature_named(scene, player.name, rig) for player in players]
    scene = empty_scene()
    set_frame_rate(scene, fps)
    scene.render.resolution_x, scene.render.resolution_y = size
    armatures = place_characters(scene, [str(player.shipped) for player in players])
    for player, armature in zip(players, armatures, strict=True):
        armature.name = player.name
    return scene, armatures


def key_players(players: Sequence[Player], armatures: Sequence[Any], scene: Any, start: int) -> None:
    # Blender shortens a long name, and numbers one that is taken.
    names = {player.name: armature.name for player, armature in zip(players, armatures, strict=True)}
    for player, armature in zip(players, armatures, strict=True):
        settings = replace(_looking(player, names), start_frame=start)
        if player.eyes_unasked:
            settings = replace(settings, eyes=is_shipped(armature))
        with naming(player.name):
            apply_motion(armature, player.motion, scene, settings)


def _looking(player: Player, names: dict[str, str]) -> LayerSettings:
    """The player's settings, with the targets as the scene calls them."""
    settings = player.settings

    def share(target: str | None) -> float:
        return CHEAT if player.shipped and target in names else 1

    return replace(
        settings,
        look_at=names.get(settings.look_at or "", settings.look_at),
        look_amount=settings.look_amount * share(settings.look_at),
        looks=tuple(
            replace(look, target=names.get(look.target, look.target), amount=look.amount * share(look.target))
            for look in settings.looks
        ),
    )


def write_conversation(
    players: Sequence[Player], output: Path, rig: PathLike | None, size: tuple[int, int], fps: float
) -> None:
    """The Blender half of `kineme_backend.api.conversation.stage_conversation`, for an output that is no video."""
    scene, armatures = open_cast(players, rig, size, fps)
    is_blend = output.suffix.lower() == ".blend"
    for armature in () if is_blend else armatures:
        prepare_export(scene, armature, output, rig)
    longest = max((player.motion for player in players), key=lambda motion: motion.duration_s)
    start = fit_range(scene, armatures, longest, None, is_blend)
    key_players(players, armatures, scene, start)
    if is_blend:
        for player, armature in zip(players, armatures, strict=True):
            _add_lines(scene, player, armature, start, output)
    write_scene(scene, armatures[0], output, rig)


def _add_lines(scene: Any, player: Player, armature: Any, start: int, output: Path) -> None:
    """As sound strips on a new channel, which the panel knows to be this character's, unless they are there."""
    strips, fps = top_strips(scene), frame_rate(scene)
    channel = max((strip.channel for strip in strips), default=0) + 1
    there = {(Path(old.path).resolve(), round(old.start_s * fps)) for old in as_sounds(sound_strips(scene), start)}
    for line in player.lines:
        path, first = Path(line.path).resolve(), start + round(line.start_s * fps)
        if (path, first - start) in there:
            continue
        try:
            strip = strips.new_sound(path.stem, str(path), channel, first - round(line.skip_s * fps))
        except RuntimeError as error:
            raise KinemeError(f"{line.path}: Blender cannot play it; save it again as WAV, FLAC or MP3") from error
        left, right = ("left_handle", "right_handle") if hasattr(strip, "left_handle") else OLD_HANDLES
        setattr(strip, left, first)
        if line.length_s is not None:
            setattr(strip, right, min(first + max(round(line.length_s * fps), 1), getattr(strip, right)))
        # Saving moves relative paths from the open file's folder to the output's. Windows has none across drives.
        with suppress(ValueError):
            strip.sound.filepath = bpy.path.relpath(
                str(path), start=str(Path(bpy.data.filepath or output).resolve().parent)
            )
        _give(strip, armature)
    scene.sync_mode = "AUDIO_SYNC" if player.lines else scene.sync_mode


def _give(strip: Any, armature: Any) -> None:
    """Set the strip's speaker, which only the enabled add-on declares."""
    kind = getattr(bpy.types, "Strip", None) or bpy.types.Sequence
    if not hasattr(strip, "kineme_speaker"):
        kind.kineme_speaker = bpy.props.PointerProperty(type=bpy.types.Object)
    strip.kineme_speaker = armature
