"""Which clip plays under a new head motion, and which clip of an earlier run the new one replaces."""

from dataclasses import dataclass, replace

from ..core.errors import KinemeError
from ..progress import log
from .character import Character
from .clips import SPLINE_RATE_HZ, Channel, Clip
from .face import read_blinks, read_lids
from .names import not_found, unique

NAME = "Kineme"


@dataclass(frozen=True)
class Body:
    """`source` names the clip that it comes from, and `turned` the nodes of other characters that we turned in it."""

    clip: Clip
    source: str | None
    turned: tuple[str, ...] = ()


def choose_name(clips: list[Clip], wanted: str | None) -> tuple[str, Clip | None]:
    """The new clip's name, and the clip that it replaces. Only one with our record is: any other is someone's work."""
    others = [str(clip.name) for clip in clips if not clip.record]
    if wanted in others:
        raise KinemeError(f"has a clip of its own named {wanted!r}; give the new one another --name")
    name = wanted or unique([*others, NAME])[-1]
    if name not in (wanted, NAME):
        log.info("the rig has a clip named %s already, so the new one is %s", NAME, name)
    return name, next((clip for clip in clips if clip.name == name), None)


def choose_body(clips: list[Clip], character: Character, wanted: str | None, replaced: Clip | None) -> Body:
    """The clip that the user wants, or else the file's first, without the head motion that an earlier run gave it."""
    named = {str(clip.name): clip for clip in clips}
    if wanted is not None and wanted not in named:
        raise not_found("clip", wanted, list(named))
    clip = next(iter(clips), Clip()) if wanted is None else named[wanted]
    # The replaced clip may hold other characters' head motion over the same body.
    if replaced and replaced.record and replaced.record.body == clip.name:
        clip = replaced
    body = _before_turning(clip, named, character) if clip is replaced or wanted is None else Body(clip, clip.name)
    if wanted is None and body.clip.name == NAME and not body.clip.record:
        # It was written through Blender, where what the neck did by itself can no longer be told apart.
        log.info("the head motion in the rig's clip %s is left out of the new one; --clip %s keeps it", NAME, NAME)
        return Body(_without_head(body.clip, character), NAME)
    return body


def _without_head(clip: Clip, character: Character) -> Clip:
    """Without the keys of the neck, the eyes and the blinks, or without all movement if that is all ours."""
    bones = *character.chain.bones, *character.chain.eyes, *(lid.name for lid in read_lids(character, True))
    head, blinks = {character.armature.node(name) for name in bones}, read_blinks(character)
    if clip.is_ours:
        clip = replace(clip, channels=tuple(own for own in clip.channels if own.curve.is_constant))

    def opened(channel: Channel) -> Channel:
        node, path = channel.target
        if path != "weights" or node not in blinks:
            return channel
        curve = channel.curve.without_tangents(clip.rate_hz or SPLINE_RATE_HZ)
        kept = [shape not in blinks[node] for shape in range(curve.values.shape[1])]
        return replace(channel, keys=replace(curve, values=curve.values * kept))

    return replace(clip, channels=tuple(opened(own) for own in clip.channels if own.target[0] not in head))


def _before_turning(clip: Clip, named: dict[str, Clip], character: Character) -> Body:
    if not (record := clip.record):
        return Body(clip, clip.name)
    names, bones = character.armature.nodes.unique_names, (*character.armature.bones, *character.meshes)
    others = tuple(sorted(set(record.nodes) - {names[bone] for bone in bones}))
    source = named.get(record.body or "", Clip())
    if not others and source.name == record.body:
        return Body(source, source.name)
    turned = {bone for bone in bones if names[bone] in record.nodes}
    own = source.cycled(clip.span[1] if clip.span else 0, record.rate_hz).channels
    channels = (*(c for c in clip.channels if c.target[0] not in turned), *(c for c in own if c.target[0] in turned))
    return Body(replace(clip, channels=channels), record.body, others)
