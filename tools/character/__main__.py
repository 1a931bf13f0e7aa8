"""python -m tools.character [FOLDER]: build the shipped characters. Blender 4.5 writes files that 4.3 to 5 read."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.outputs.writing import whole_file

from . import clothes, face, hair, mouth, posing, shading, shirt, short_hair
from .designs import MAN, WOMAN, Design
from .makehuman import Human
from .part import SHAPES, Part

LIDS = {"orbicularis03": 0.85, "orbicularis04": 0.7}
"""How far the upper and the lower lid follow the eye up and down."""
STEP_M = 2**-15
"""Places are rounded to this, and colours and weights likewise, which halves the compressed file."""


def _rounded(values: Array, step: float) -> Array:
    return np.round(values / step) * step


def _armature(human: Human, moves: dict[str, Array], collection: Any) -> Any:
    rig = bpy.data.objects.new(collection.name, bpy.data.armatures.new(collection.name))
    rig["kineme_character"] = True
    rig.data.display_type = "STICK"
    collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = {name: rig.data.edit_bones.new(name) for name in human.bones}
    for name, bone in bones.items():
        bone.head, bone.tail = (human.metres(human.bone_end(name, end)) for end in ("head", "tail"))
        bone.roll, bone.parent = human.bones[name]["roll"], bones.get(human.bones[name]["parent"])
        sideways = moves[name][:3, :3] @ bone.z_axis
        bone.head, bone.tail = (human.metres(moves[name][:3] @ [*human.bone_end(name, e), 1]) for e in ("head", "tail"))
        bone.align_roll(sideways)
        if name.partition(".")[0] in LIDS:
            bone.align_roll((0, 0, -1))  # So that its X axis is the level one that a lid turns about.
    bpy.ops.object.mode_set(mode="OBJECT")
    # Lids that stood still while the eyes hold their gaze would make a lowered head roll its eyes.
    for side in "LR":
        for lid, share in LIDS.items():
            following = rig.pose.bones[f"{lid}.{side}"].constraints.new("COPY_ROTATION")
            following.name, following.target, following.subtarget = "Follow the eye", rig, f"eye.{side}"
            following.target_space, following.owner_space, following.mix_mode = "LOCAL_OWNER_ORIENT", "LOCAL", "AFTER"
            following.use_y, following.use_z, following.influence = False, False, share
    # These bones would poke through the face and the jumper in the viewport.
    body, details = rig.data.collections.new("Body"), rig.data.collections.new("Details")
    for bone in rig.data.bones:
        small = rig.data.bones["head"] in bone.parent_recursive or bone.name.startswith("breast")
        (details if small else body).assign(bone)
    details.is_visible = False
    return rig


def _skinned(prefix: str, name: str, part: Part, human: Human, rig: Any) -> Any:
    mesh, places = bpy.data.meshes.new(f"{prefix} {name}"), _rounded(human.metres(part.points), STEP_M)
    mesh.from_pydata(
        places.tolist(),
        [],
        [list(dict.fromkeys(quad)) for quad in part.quads.tolist()],
        shade_flat=False,
    )
    names, slots = np.unique(part.materials, return_inverse=True)
    for material in names:
        colours = part.colours[part.quads[part.materials == material]]
        # The viewport's light is dim and baked shadows darken, but brows and pupils fade into lighter neighbours.
        plain = np.percentile(colours, 25 if material in ("Brows", "Pupil") else 80, axis=(0, 1))
        mesh.materials.append(shading.material(prefix, str(material), (1.3 * plain).clip(0, 1)))
    mesh.polygons.foreach_set("material_index", slots)
    painted = mesh.color_attributes.new(shading.COLOURS, "FLOAT_COLOR", "POINT")
    painted.data.foreach_set("color", np.c_[part.colours.clip(0, 1), np.ones(len(places))].astype("f2").ravel())
    mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
    made = bpy.data.objects.new(mesh.name, mesh)
    if name == "Head":
        made.shape_key_add(name="Basis")
        for shape in SHAPES:
            offsets = part.shape(shape) * (np.linalg.norm(part.shape(shape), axis=1, keepdims=True) > 0.08)
            key = made.shape_key_add(name=shape, from_mix=False)
            key.data.foreach_set("co", (places + _rounded(offsets / 1000, STEP_M)).ravel())
    for bone, weights in zip(human.bones, _rounded(part.weights.T, 2**-8), strict=True):
        if len(points := np.flatnonzero(weights > 1e-3)):
            group = made.vertex_groups.new(name=bone)
            for point in points.tolist():
                group.add([point], weights[point], "REPLACE")
    made.parent = made.modifiers.new("Armature", "ARMATURE").object = rig
    return made


def _parts(human: Human, design: Design) -> tuple[dict[str, Part], Part]:
    """The meshes by name, in MakeHuman's pose, and the inside of the mouth, which is painted with its shadows."""
    skin = face.bare_skin(human, design)
    top, legs = clothes.clothes(human, skin, design)
    head, hands = clothes.uncovered(skin, clothes.hemmed(top))
    head = face.coloured(head.subdivided(lambda a, b: np.linalg.norm(a - b, axis=1) > 4.5), design)
    head = face.at_rest(head, design)
    if design is WOMAN:
        head = hair.with_scalp(head)
        own = {"Hair": hair.hair(human, head), "Jumper": clothes.lined(top)}
    else:
        head = short_hair.with_beard(head, human)
        own = {"Hair": short_hair.hair(human, head), "Shirt": shirt.shirt(top)}
    eyes, lashes_and_brows = face.eyes(human, head, design)
    # One mesh has all the shape keys, so that they are keyed once.
    head = Part.joined([head, lashes_and_brows])
    return {"Head": head, "Eyes": eyes, **own, "Hands": hands, "Legs": legs}, mouth.inside(human)


def build(design: Design, folder: Path) -> None:
    human = Human(design.targets)
    moves, (parts, inside) = posing.at_ease(human), _parts(human, design)
    parts = {name: posing.posed(part, moves) for name, part in parts.items()}
    whole = Part.joined(list(parts.values()))
    human.floor = whole.points[:, 2].min()

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, collection = bpy.context.scene, bpy.data.collections.new(design.name)
    scene.collection.children.link(collection)
    scene.render.filepath = "//"
    rig = _armature(human, moves, collection)
    for name, part in parts.items():
        shaded = shading.shaded(part, whole, trim=name in ("Head", "Hair"))
        shaded = Part.joined([shaded, inside]) if name == "Head" else shaded
        collection.objects.link(_skinned(design.prefix, name, shaded, human, rig))
        print(f"{name}: {len(shaded.points)} vertices")
    # Unlike a saved session, a library holds no path of the machine that wrote it.
    with whole_file(folder / design.file) as scratch:
        bpy.data.libraries.write(str(scratch), {scene}, compress=True)


if __name__ == "__main__":
    for each in WOMAN, MAN:
        build(each, Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "assets")
