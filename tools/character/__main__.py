"""python -m tools.character [FILE]: build the shipped character. Blender 4.5 writes a file that 4.3 to 5 can read."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from kineme_backend.files import whole_file

from . import clothes, face, hair, shading
from .makehuman import Human
from .part import Part

TARGETS = {
    "macrodetails/caucasian-female-young": 0.55,
    "macrodetails/african-female-young": 0.2,
    "macrodetails/asian-female-young": 0.25,
    "head/head-oval": 0.35,
    "eyes/{l,r}-eye-scale-incr": 0.9,
    "eyes/{l,r}-eye-height2-incr": 0.35,
    "eyes/{l,r}-eye-bag-decr": 0.5,
    "nose/nose-scale-horiz-decr": 0.25,
    "nose/nose-point-up": 0.2,
    "cheek/{l,r}-cheek-bones-incr": 0.25,
    "chin/chin-width-decr": 0.2,
    "mouth/mouth-angles-up": 0.5,
    "mouth/mouth-scale-horiz-incr": 0.15,
    "mouth/mouth-lowerlip-volume-incr": 0.2,
    "expression/units/caucasian/mouth-corner-puller": 0.22,
}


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
    bpy.ops.object.mode_set(mode="OBJECT")
    # The face's bones would cover it in the viewport.
    body, features = rig.data.collections.new("Body"), rig.data.collections.new("Face")
    for bone in rig.data.bones:
        (features if rig.data.bones["head"] in bone.parent_recursive else body).assign(bone)
    features.is_visible = False
    return rig


def _skinned(name: str, part: Part, human: Human, rig: Any) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(human.metres(part.points).tolist(), [], part.quads.tolist(), shade_flat=False)
    names, slots = np.unique(part.materials, return_inverse=True)
    for material in names:
        brighter = np.percentile(part.colours[part.quads[part.materials == material]], 70, axis=(0, 1))
        mesh.materials.append(shading.material(str(material), brighter))
    mesh.polygons.foreach_set("material_index", slots)
    colours = mesh.color_attributes.new(shading.COLOURS, "FLOAT_COLOR", "POINT")
    colours.data.foreach_set("color", np.c_[part.colours.clip(0, 1), np.ones(len(part.points))].ravel())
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
    jumper, legs = clothes.clothes(human)
    head, hands = clothes.uncovered(face.bare_skin(human), jumper)
    head = hair.with_scalp(face.coloured(head.subdivided()))
    parts = {"Head": head, "Eyes": face.eyes(human, head), "Hair": hair.hair(human, head)}
    parts |= {"Jumper": jumper, "Hands": hands, "Legs": legs}
    whole = Part.joined(list(parts.values()))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, collection = bpy.context.scene, bpy.data.collections.new("Kineme Character")
    scene.collection.children.link(collection)
    rig = _armature(human, collection)
    for name, part in parts.items():
        collection.objects.link(_skinned(f"Kineme {name}", shading.shaded(part, whole), human, rig))
        print(f"{name}: {len(part.points)} vertices")
    # Unlike a saved session, a library holds no path of the machine that wrote it.
    with whole_file(path) as scratch:
        bpy.data.libraries.write(str(scratch), {scene}, compress=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "assets" / "character.blend")
