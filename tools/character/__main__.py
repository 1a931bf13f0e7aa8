"""python -m tools.character [FILE]: build the shipped character. Blender 4.5 writes a file that 4.3 to 5 can read."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from kineme_backend.outputs.writing import whole_file

from . import clothes, face, hair, shading
from .makehuman import Human
from .part import Part

TARGETS = {
    "macrodetails/caucasian-female-young": 0.55,
    "macrodetails/african-female-young": 0.2,
    "macrodetails/asian-female-young": 0.25,
    "head/head-oval": 0.35,
    "eyes/{l,r}-eye-scale-incr": 0.9,
    "eyes/{l,r}-eye-height2-incr": 0.3,
    "eyes/{l,r}-eye-bag-decr": 0.5,
    "nose/nose-scale-horiz-decr": 0.25,
    "nose/nose-point-up": 0.2,
    "cheek/{l,r}-cheek-bones-incr": 0.25,
    "chin/chin-width-decr": 0.2,
    "mouth/mouth-angles-up": 0.35,
    "mouth/mouth-scale-horiz-incr": 0.15,
    "expression/units/caucasian/mouth-corner-puller": 0.17,
    "expression/units/caucasian/mouth-compression": 0.12,
    "mouth/mouth-scale-vert-decr": 0.15,
    "ears/{l,r}-ear-scale-decr": 0.35,
    "ears/{l,r}-ear-shape-round": 0.6,
    "ears/{l,r}-ear-lobe-decr": 0.4,
    "chin/chin-height-decr": 0.15,
    "eyebrows/eyebrows-trans-up": 0.2,
    "torso/measure-shoulder-dist-decr": 0.5,
}
LIDS = {"orbicularis03": 0.85, "orbicularis04": 0.7}
"""How far the upper and the lower lid follow the eye up and down."""


def _armature(human: Human, collection: Any) -> Any:
    rig = bpy.data.objects.new("Kineme Character", bpy.data.armatures.new("Kineme Character"))
    rig["kineme_character"] = True
    rig.data.display_type = "STICK"
    collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = {name: rig.data.edit_bones.new(name) for name in human.bones}
    for name, bone in bones.items():
        bone.head, bone.tail = (human.metres(human.bone_end(name, end)) for end in ("head", "tail"))
        bone.roll, bone.parent = human.bones[name]["roll"], bones.get(human.bones[name]["parent"])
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


def _skinned(name: str, part: Part, human: Human, rig: Any) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        human.metres(part.points).tolist(),
        [],
        [list(dict.fromkeys(quad)) for quad in part.quads.tolist()],
        shade_flat=False,
    )
    names, slots = np.unique(part.materials, return_inverse=True)
    for material in names:
        colours = part.colours[part.quads[part.materials == material]]
        # The viewport's light is dim and baked shadows darken, but brows and pupils fade into lighter neighbours.
        plain = np.percentile(colours, 25 if material in ("Brows", "Pupil") else 80, axis=(0, 1))
        mesh.materials.append(shading.material(str(material), (1.3 * plain).clip(0, 1)))
    mesh.polygons.foreach_set("material_index", slots)
    painted = mesh.color_attributes.new(shading.COLOURS, "FLOAT_COLOR", "POINT")
    painted.data.foreach_set("color", np.c_[part.colours.clip(0, 1), np.ones(len(part.points))].ravel())
    mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
    made = bpy.data.objects.new(name, mesh)
    for bone, weights in zip(human.bones, part.weights.T, strict=True):
        if len(points := np.flatnonzero(weights > 1e-3)):
            group = made.vertex_groups.new(name=bone)
            for point in points.tolist():
                group.add([point], weights[point], "REPLACE")
    made.parent = made.modifiers.new("Armature", "ARMATURE").object = rig
    return made


def build(path: Path) -> None:
    human = Human(TARGETS)
    skin = face.bare_skin(human)
    jumper, legs = clothes.clothes(human, skin)
    head, hands = clothes.uncovered(skin, jumper)
    head = hair.with_scalp(face.coloured(head.subdivided(lambda a, b: np.linalg.norm(a - b, axis=1) > 4.5)))
    parts = {"Head": head, "Eyes": face.eyes(human, head), "Hair": hair.hair(human, head)}
    parts |= {"Jumper": jumper, "Hands": hands, "Legs": legs}
    whole = Part.joined(list(parts.values()))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, collection = bpy.context.scene, bpy.data.collections.new("Kineme Character")
    scene.collection.children.link(collection)
    scene.render.filepath = "//"
    rig = _armature(human, collection)
    for name, part in parts.items():
        shaded = shading.shaded(part, whole, trim=name in ("Head", "Hair"))
        collection.objects.link(_skinned(f"Kineme {name}", shaded, human, rig))
        print(f"{name}: {len(shaded.points)} vertices")
    # Unlike a saved session, a library holds no path of the machine that wrote it.
    with whole_file(path) as scratch:
        bpy.data.libraries.write(str(scratch), {scene}, compress=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "assets" / "character.blend")
