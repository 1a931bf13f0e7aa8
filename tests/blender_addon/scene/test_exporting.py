"""What `apply` writes as FBX or glTF, judged by where the vertices are when Blender's own importers play it."""

import json

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.layer import apply_motion, remove_layer
from kineme_blender.scene.rig_files import apply_to_file
from mathutils import Quaternion
from scipy.spatial import KDTree

from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings, RigChoice
from tests.blender_addon.scene.rigs import animate, build_rig, load, push_down, save, swaying, turn_bone

FRAMES = (1, 6, 13, 25)
both_formats = pytest.mark.parametrize("suffix", [".glb", ".fbx"])


def add_box(name, centre=(0, 0, 0), size=0.1):
    bpy.ops.mesh.primitive_cube_add(size=size)
    box = bpy.context.object
    box.name = name
    for vertex in box.data.vertices:
        vertex.co = np.array(vertex.co) * [1, 1.3, 1.7] + centre
    return box


def add_skin(rig, name="Face", bone="head", centre=(0, 0, 1.65)):
    """A box on one bone, with the shape keys Open and Smile."""
    box = add_box(name, centre)
    box.vertex_groups.new(name=bone).add(range(8), 1, "REPLACE")
    box.parent = box.modifiers.new("Armature", "ARMATURE").object = rig
    box.shape_key_add(name="Basis")
    for shape, vertex, offset in ("Open", 4, (0, -0.03, -0.05)), ("Smile", 5, (0.04, 0, 0.02)):
        key = box.shape_key_add(name=shape, from_mix=False)
        key.value, key.data[vertex].co = 0, np.array(key.data[vertex].co) + offset
    return box


def key(holder, name, values, index=-1):
    for frame, value in values.items():
        setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame, index=index)


def talk(face, shape="Open"):
    key(face.data.shape_keys.key_blocks[shape], "value", {1: 0.2, 13: 1, 25: 0.3})
    return face.data.shape_keys


def stash(owner, name):
    strip = push_down(owner)
    track = owner.animation_data.nla_tracks[-1]
    track.name, track.mute = name, True
    return strip


def vertices(frames=FRAMES):
    """For each frame, all that the viewport shows, in world space."""
    clouds = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        points = []
        for shown in bpy.context.evaluated_depsgraph_get().object_instances:
            owner = (shown.parent if shown.is_instance else shown.object).original
            if shown.object.type == "MESH" and owner.visible_get():
                points += [(shown.matrix_world @ vertex.co)[:] for vertex in shown.object.data.vertices]
        clouds.append(np.array(points))
    return clouds


def distance(found, wanted):
    """How far any vertex is from the nearest of the other side. Formats split and reorder them."""
    pairs = [*zip(found, wanted, strict=True), *zip(wanted, found, strict=True)]
    return max(KDTree(one).query(other)[0].max() for one, other in pairs)


def write(source, suffix):
    output = source.with_name(f"out{suffix}")
    apply_to_file(swaying(), output, RigChoice(source, "Rig"), LayerSettings(), 24)
    return output


def round_trip(rig, folder, suffix, as_rendered=lambda: None):
    """Write the scene, open the result, and return the vertices that it should have."""
    source = save(folder / "in.blend")
    apply_motion(rig, swaying(), bpy.context.scene, LayerSettings(start_frame=1))
    as_rendered()
    wanted = vertices()
    output = source.with_name(f"out{suffix}")
    apply_to_file(swaying(), output, RigChoice(source, "Rig"), LayerSettings(start_frame=1), 24)
    load(output)
    return wanted


def clip_names(path):
    if path.suffix == ".fbx":
        from io_scene_fbx.parse_fbx import parse

        takes = next(section for section in parse(str(path))[0].elems if section.id == b"Takes")
        return [take.props[0].decode() for take in takes.elems if take.id == b"Take"]
    content = path.read_bytes()
    text = content[20 : 20 + int.from_bytes(content[12:16], "little")] if path.suffix == ".glb" else content
    return [clip["name"] for clip in json.loads(text)["animations"]]


def play(clip):
    """Switch what an importer has made to another clip."""
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        if data := owner.animation_data:
            data.action = None
            for strip in (track.strips[0] for track in data.nla_tracks if track.name == clip):
                curves.assign(data, strip.action, strip.action_slot)
        if action := bpy.data.actions.get(f"{owner.name}|{clip}"):
            curves.assign(owner.animation_data_create(), action)


def first_frames(suffix):
    """Where an FBX file has several takes, each starts at time 0."""
    return [frame - (suffix == ".fbx") for frame in FRAMES]


@pytest.fixture
def rig(scene):
    return build_rig(scene)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx"])
@pytest.mark.parametrize("way", ["action", "strip", "driver"])
def test_lip_sync_plays_with_the_head(rig, tmp_path, suffix, way):
    face = add_skin(rig)
    if way == "driver":
        key(control := bpy.data.objects.new("Jaw", None), "location", {1: (0.1, 0, 0), 25: (0.9, 0, 0)})
        bpy.context.scene.collection.objects.link(control)
        driver = face.data.shape_keys.key_blocks["Open"].driver_add("value").driver
        driver.type, target = "SUM", driver.variables.new().targets[0]
        target.id, target.data_path = control, "location.x"
    elif way == "strip":
        push_down(talk(face), scale=0.5, repeat=2)
    else:
        talk(face)
    face.data.shape_keys.key_blocks["Smile"].value = 0.6
    wanted = round_trip(rig, tmp_path, suffix)
    assert distance(vertices(), wanted) < 1e-4
    assert len(clip_names(tmp_path / f"out{suffix}")) == 1


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_lip_sync_that_outlasts_the_motion_is_kept(rig, scene, tmp_path, suffix):
    key(add_skin(rig).data.shape_keys.key_blocks["Open"], "value", {1: 0, 40: 1, 60: 0.25})
    scene.frame_end = 60
    load(write(save(tmp_path / "in.blend"), suffix))
    bpy.context.scene.frame_set(min(60, bpy.context.scene.frame_end))
    assert bpy.data.shape_keys[0].key_blocks["Open"].value == pytest.approx(0.25)


def build_two_clips(rig):
    """Wave is stashed and Talk plays. Each moves the body, the face and a prop. Returns Wave's vertices."""
    face, prop, _ = add_skin(rig), add_box("Prop"), add_skin(rig, "Hand", "hand.L", (0.65, 0, 1.4))
    turn_bone(rig, "hand.L", (0.5, 0, 0))
    animate(rig, ["arm.L"], seed=3).name = "Wave"
    key(prop, "location", {1: (1, 0, 0), 25: (1, 1, 0)})
    shapes, wave = talk(face, "Smile"), vertices()
    for owner in rig, prop, shapes:
        stash(owner, "Wave")
    turn_bone(rig, "arm.L", (0, 0, 0))
    shapes.key_blocks["Smile"].value = 0
    animate(rig, ["chest", "head"]).name = "Talk"
    key(prop, "location", {1: (-1, 0, 0), 25: (-1, 0, 2)})
    talk(face)
    return wave


@both_formats
def test_each_clip_keeps_its_name_its_face_and_its_prop(rig, tmp_path, suffix):
    wave = build_two_clips(rig)
    wanted = round_trip(rig, tmp_path, suffix)
    assert clip_names(tmp_path / f"out{suffix}") == ["Talk", "Wave"]
    assert distance(vertices(first_frames(suffix)), wanted) < 1e-4
    play("Wave")
    assert distance(vertices(first_frames(suffix)), wave) < 1e-4


@pytest.mark.parametrize(("source", "suffix"), [(".fbx", ".fbx"), (".fbx", ".glb"), (".glb", ".fbx")])
def test_the_clips_of_an_imported_rig_stay_whole(rig, tmp_path, source, suffix):
    wave = build_two_clips(rig)
    output = write(write(save(tmp_path / "in.blend"), source).rename(tmp_path / f"rig{source}"), suffix)
    assert clip_names(output) == ["Talk", "Wave"]
    load(output)
    play("Wave")
    assert distance(vertices(first_frames(".fbx")), wave) < 1e-4


@both_formats
def test_actions_that_are_covered_or_only_kept_become_clips(rig, tmp_path, suffix):
    add_skin(rig)
    kept = animate(rig, seed=2)
    kept.name, kept.use_fake_user, rig.animation_data.action = "Kept", True, None
    animate(rig, seed=3).name = "Under"
    under = vertices()
    push_down(rig)
    animate(rig, seed=4).name = "Over"
    push_down(rig)
    wanted = round_trip(rig, tmp_path, suffix)
    assert clip_names(tmp_path / f"out{suffix}") == ["Over", "Kept", "Under"]
    assert distance(vertices(first_frames(suffix)), wanted) < 1e-4
    play("Under")
    assert distance(vertices(first_frames(suffix)), under) < 1e-4


@pytest.mark.parametrize("suffix", [".blend", ".fbx"])
def test_a_gltf_clip_has_the_default_pose_where_it_has_no_keys(rig, tmp_path, suffix):
    add_skin(rig), add_skin(rig, "Hand", "hand.L", (0.65, 0, 1.4))
    animate(rig, ["arm.L"]).name = "A"
    stash(rig, "A")
    pose = {"arm.L": (0, 0, 1), "hand.L": (0.5, 0, 0)}
    for name, vector in pose.items():
        turn_bone(rig, name, vector)
    animate(rig, ["chest"]).name = "B"
    wanted, source = vertices(), tmp_path / "in.gltf"
    options = {"export_format": "GLTF_SEPARATE", "export_rest_position_armature": True, "export_force_sampling": True}
    bpy.ops.export_scene.gltf(filepath=str(source), **options)
    document = json.loads(source.read_text())
    names = [node["name"] for node in document["nodes"]]
    document["animations"].sort(key=lambda clip: clip["name"])
    for clip, moved in zip(document["animations"], ("arm.L", "chest"), strict=True):
        clip["channels"] = [one for one in clip["channels"] if names[one["target"]["node"]] == moved]
    for name, vector in pose.items():
        bone = rig.data.bones[name]
        w, *xyz = (bone.parent.matrix_local.inverted() @ bone.matrix_local).to_quaternion() @ Quaternion(vector)
        document["nodes"][names.index(name)]["rotation"] = [*xyz, w]
    source.write_text(json.dumps(document))
    load(write(source, suffix))
    bpy.context.scene.frame_set(9)
    if suffix == ".blend":
        remove_layer(bpy.data.objects["Rig"])
    play("B")
    assert distance(vertices(first_frames(suffix)), wanted) < 1e-4


def add_modifier(face, kind):
    modifier = face.modifiers.new(kind, kind)
    if kind == "MASK":
        face.vertex_groups.new(name="Shown").add([4, 5, 6, 7], 1, "REPLACE")
        modifier.vertex_group = "Shown"
    else:
        face.modifiers.move(len(face.modifiers) - 1, 0)
    return modifier


@both_formats
@pytest.mark.parametrize("kinds", ["MASK", "MIRROR", "SUBSURF", "SOLIDIFY", "ARRAY", "MASK SUBSURF MIRROR"])
def test_a_mesh_keeps_both_its_modifiers_and_its_shape_keys(rig, tmp_path, suffix, kinds):
    face = add_skin(rig, centre=(0.1, 0, 1.65))
    push_down(talk(face))
    face.data.shape_keys.key_blocks["Smile"].value = 0.5
    for kind in kinds.split():
        add_modifier(face, kind).show_viewport = False
    face.modifiers.new("Only in the viewport", "DISPLACE").show_render = False

    def as_rendered():
        for modifier in face.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type == "SUBSURF":
                modifier.levels = modifier.render_levels

    wanted = round_trip(rig, tmp_path, suffix, as_rendered)
    # A shell follows the normals and an array the size, so they are not linear in a shape key.
    assert distance(vertices(), wanted) < (0.002 if kinds == "SOLIDIFY" else 1e-4)
    assert bpy.data.shape_keys[0].key_blocks.keys()[1:] == ["Open", "Smile"]


@both_formats
def test_a_shape_key_that_parts_a_mirrors_seam_is_kept(rig, tmp_path, suffix):
    face = add_skin(rig, centre=(-0.05, 0, 1.65))
    talk(face, "Smile")
    add_modifier(face, "MIRROR")
    round_trip(rig, tmp_path, suffix)
    basis, _, smile = (np.array([point.co for point in key.data]) for key in bpy.data.shape_keys[0].key_blocks)
    assert len(np.unique(basis.round(4), axis=0)) == 12
    assert (smile - basis)[:, 2].max() == pytest.approx(0.02, abs=1e-4)


@both_formats
def test_a_shape_key_survives_a_modifier_that_makes_a_new_mesh(rig, tmp_path, suffix):
    face = add_skin(rig)
    # Each face of the box is split where the shape key bends it at all.
    add_modifier(face, "DECIMATE").decimate_type = "DISSOLVE"
    face.modifiers[0].angle_limit = 1e-6
    add_modifier(face, "TRIANGULATE")
    round_trip(rig, tmp_path, suffix)
    basis, opened, _ = (np.array([point.co for point in key.data]) for key in bpy.data.shape_keys[0].key_blocks)
    assert (opened - basis)[:, 2].min() == pytest.approx(-0.05, abs=0.005)


@both_formats
def test_masked_and_muted_shape_keys(rig, tmp_path, suffix):
    face = add_skin(rig)
    face.vertex_groups.new(name="Half").add([4], 0.5, "REPLACE")
    _, opened, smile = talk(face).key_blocks
    opened.vertex_group, smile.value, smile.mute = "Half", 1, True
    wanted = round_trip(rig, tmp_path, suffix)
    assert distance(vertices(), wanted) < 1e-4


@both_formats
def test_props_move_however_they_are_attached(rig, scene, tmp_path, suffix):
    face = add_skin(rig)
    key(rig, "location", {1: (0, 0, 0), 25: (1, 2, 0)})
    rig.rotation_euler.z = 0.7
    hat, pin, ball, vanishing, spark = (add_box(name, (0, 0.2, 0)) for name in ("Hat", "Pin", "Ball", "Gone", "Spark"))
    hat.parent, hat.parent_type, hat.parent_bone, hat.location = rig, "BONE", "head", (0, 0.1, 0.1)
    pin.parent, pin.location, pin.scale.x = face, (0.5, 0, 0), -1
    follow = ball.constraints.new("COPY_TRANSFORMS")
    follow.target, follow.subtarget = rig, "head"
    key(vanishing, "scale", {1: (1, 1, 1), 13: (0, 0, 0), 25: (2, 1, 1)})
    spark.parent = vanishing
    other = build_rig(scene, "XYZ", seed=4, name="Other")
    other.location.x = -2
    add_skin(other, "Other face")
    animate(other, seed=7)
    other.hide_set(True)
    loose = add_skin(other, "Loose")
    loose.parent, loose.location, loose.rotation_euler.z, face.location.x = None, (-2, 0.3, 0), 0.4, 0.02
    wanted = round_trip(rig, tmp_path, suffix)
    assert distance(vertices(), wanted) < 1e-4


@pytest.mark.parametrize("suffix", [".blend", ".fbx"])
@pytest.mark.parametrize("scale", [0.01, 1.5])
def test_a_prop_stays_on_the_bone_of_a_scaled_gltf_rig(rig, tmp_path, suffix, scale):
    add_skin(rig)
    hat, rig.scale = add_box("Hat"), [scale] * 3
    hat.parent, hat.parent_type, hat.parent_bone, hat.location = rig, "BONE", "head", (0, 0.1, 0.1)
    source = write(save(tmp_path / "in.blend"), ".glb")
    load(tmp_path / "in.blend")
    animated = bpy.data.objects["Rig"]
    apply_motion(animated, swaying(), bpy.context.scene, LayerSettings(start_frame=0))
    wanted, output = vertices(), tmp_path / f"again{suffix}"
    apply_to_file(HeadMotion.at_rate(np.zeros((25, 3)), 24), output, RigChoice(source), LayerSettings(), 24)
    load(output)
    assert distance(vertices(FRAMES[:3]), wanted[:3]) < 1e-4 * scale


@pytest.mark.parametrize("source", [".glb", ".fbx"])
def test_clips_keep_their_order(rig, tmp_path, source):
    add_skin(rig)
    for seed, name in enumerate(["Run", "Jump", "Walk", "Idle"]):
        animate(rig, seed=seed).name = name
        if name != "Idle":
            stash(rig, name)
    path = write(save(tmp_path / "in.blend"), source).rename(tmp_path / f"rig{source}")
    assert clip_names(path) == clip_names(write(path, ".fbx")) == ["Idle", "Walk", "Jump", "Run"]


def test_both_characters_of_an_fbx_file_keep_their_skins(scene, tmp_path):
    for name in "Other", "Rig":
        rig = build_rig(scene, name=name)
        add_skin(rig, f"Face of {name}", centre=(len(name), 0, 1.65))
        animate(rig, seed=len(name))
    options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "in.fbx"), **options)
    apply_motion(rig, swaying(), scene)
    wanted = vertices()
    load(write(tmp_path / "in.fbx", ".glb"))
    assert distance(vertices(), wanted) < 1e-4


def test_a_prop_that_moves_in_the_hand_of_an_fbx_rig_still_does(rig, tmp_path):
    add_skin(rig)
    animate(rig, ["arm.L"])
    coin, cart = add_box("Coin"), add_box("Cart")
    coin.parent, coin.parent_type, coin.parent_bone, cart.parent = rig, "BONE", "hand.L", rig
    for prop in coin, cart:
        key(prop, "location", {1: (0, 0, 0), 25: (0.2, 0.1, 0.3)})
    options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "in.fbx"), **options)
    apply_motion(rig, swaying(), bpy.context.scene)
    wanted = vertices()
    load(write(tmp_path / "in.fbx", ".glb"))
    assert distance(vertices(), wanted) < 1e-4


@both_formats
@pytest.mark.parametrize("instanced", [False, True])
def test_a_linked_character_keeps_its_modifiers(rig, scene, tmp_path, suffix, instanced):
    scene.collection.children.link(collection := bpy.data.collections.new("Hero"))
    face = add_skin(rig, centre=(0.1, 0, 1.65))
    add_modifier(face, "MIRROR")
    talk(face)
    if instanced:
        face.modifiers.remove(face.modifiers["Armature"])
        face.parent = None
    for item in [face] if instanced else [rig, face]:
        scene.collection.objects.unlink(item)
        collection.objects.link(item)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.collections = ["Hero"]
    shot = bpy.context.scene
    if instanced:
        add_skin(build_rig(shot), "Skin")
        bpy.ops.object.collection_instance_add(collection="Hero", location=(1, 0, 0))
    else:
        linked.collections[0].override_hierarchy_create(shot, bpy.context.view_layer, do_fully_editable=True)
    shot.frame_end = 25
    wanted = round_trip(bpy.context.scene.objects["Rig"], tmp_path, suffix)
    assert distance(vertices(), wanted) < 1e-4


@both_formats
def test_a_curve_keeps_its_modifiers_in_a_file_saved_in_pose_mode(rig, tmp_path, suffix):
    add_skin(rig)
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1, location=(0, 0, 1))
    ring = bpy.context.object
    ring.data.bevel_depth = 0.01
    ring.modifiers.new("Chain", "ARRAY")
    key(ring, "location", {1: (0, 0, 1), 25: (0, 1, 1)})
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="POSE")
    wanted = round_trip(rig, tmp_path, suffix)
    assert len(wanted[0]) > 1000
    assert distance(vertices(), wanted) < 1e-4


@both_formats
def test_one_action_with_slots_is_one_clip_and_may_key_custom_properties(rig, tmp_path, suffix):
    face, prop = add_skin(rig), add_box("Prop")
    driver = face.data.shape_keys.key_blocks["Open"].driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = rig, 'pose.bones["head"]["jaw"]'
    for frame, rig.pose.bones["head"]["jaw"] in (1, 0.0), (25, 1.0):
        rig.pose.bones["head"].keyframe_insert('["jaw"]', frame=frame)
    action = prop.animation_data_create().action = rig.animation_data.action
    action.name, prop.animation_data.action_slot = "Juggle", action.slots.new("OBJECT", "Prop")
    key(prop, "location", {1: (1, 0, 0), 25: (1, 1, 0)})
    juggle = vertices()
    stash(rig, "[Action Stash]")
    prop.animation_data.action, rig.pose.bones["head"]["jaw"] = None, 0.25
    wanted = round_trip(rig, tmp_path, suffix)
    assert clip_names(tmp_path / f"out{suffix}") == ["Kineme", "Juggle"]
    assert distance(vertices(), wanted) < 1e-4
    play("Juggle")
    assert distance(vertices(first_frames(suffix)), juggle) < 1e-4


@both_formats
def test_an_instanced_collection_plays(rig, scene, tmp_path, suffix):
    add_skin(rig)
    fan, collection = add_box("Fan", (0.3, 0, 0)), bpy.data.collections.new("Set")
    key(fan, "rotation_euler", {1: (0, 0, 0), 25: (0, 1, 2)})
    scene.collection.objects.unlink(fan)
    collection.objects.link(fan)
    collection.instance_offset = 0, 0.5, 0
    add_modifier(fan, "MIRROR")
    for x in 1, 2:
        bpy.ops.object.collection_instance_add(collection="Set", location=(x, 0, 0), rotation=(0, 0, x))
    wanted = round_trip(rig, tmp_path, suffix)
    assert distance(vertices(), wanted) < 1e-4


@both_formats
def test_what_renders_is_written_whatever_the_viewport_shows(rig, scene, tmp_path, suffix, caplog):
    face, hair, proxy, widget = (
        add_skin(rig),
        add_box("Hair", (1, 0, 0)),
        add_box("Proxy"),
        add_box("Widget", (2, 0, 0)),
    )
    key(hair, "location", {1: (0, 0, 0), 25: (0, 1, 0)})
    scene.collection.children.link(collection := bpy.data.collections.new("Heavy"))
    scene.collection.objects.unlink(hair)
    collection.objects.link(hair)
    face.hide_set(True)
    hair.hide_viewport = collection.hide_viewport = proxy.hide_render = proxy.hide_viewport = True
    add_box("Collider").hide_render = True
    rig.pose.bones["head"].custom_shape = widget

    def as_rendered():
        face.hide_set(False)
        hair.hide_viewport = collection.hide_viewport = False
        proxy.hide_viewport = widget.hide_viewport = True

    wanted = round_trip(rig, tmp_path, suffix, as_rendered)
    assert distance(vertices(), wanted) < 1e-4
    assert "leaves out 'Proxy', which is hidden;" in caplog.text


@pytest.mark.parametrize(
    ("source", "suffix"), [(".blend", ".glb"), (".blend", ".fbx"), (".glb", ".fbx"), (".glb", ".blend")]
)
def test_cameras_lights_and_custom_properties_survive(rig, scene, tmp_path, source, suffix, caplog):
    add_skin(rig)["collider"] = "capsule"
    for data in bpy.data.cameras.new("Cam"), bpy.data.lights.new("Sun", "SUN"):
        scene.collection.objects.link(item := bpy.data.objects.new(data.name, data))
        key(item, "rotation_euler", {1: (1, 0, 0), 25: (1.2, 0.1, 0.8)})
    scene.frame_set(13)
    wanted, path = np.array(item.matrix_world), tmp_path / f"in{source}"
    if source == ".glb":
        options = {"export_cameras": True, "export_lights": True, "export_extras": True}
        bpy.ops.export_scene.gltf(filepath=str(path), export_animation_mode="ACTIVE_ACTIONS", **options)
    else:
        save(path)
    opened = load(write(path, suffix))
    bpy.context.scene.frame_set(13)
    for name, kind in ("Cam", "CAMERA"), ("Sun", "LIGHT"):
        assert bpy.data.objects[name].type == kind
        assert np.array(bpy.data.objects[name].matrix_world) == pytest.approx(wanted, abs=1e-4)
    assert dict(bpy.data.objects["Face"].items()) == {"collider": "capsule"}
    assert suffix == ".blend" or not opened.keys()
    assert "leaves out" not in caplog.text


@both_formats
def test_one_line_names_what_the_format_cannot_hold(rig, tmp_path, suffix, caplog):
    face = add_skin(rig)
    face.data.materials.append(material := bpy.data.materials.new("Blush"))
    key(material, "diffuse_color", {1: (1, 1, 1, 1), 25: (1, 0, 0, 1)})
    face.data.shape_keys.key_blocks["Open"].driver_add("value").driver.expression = "noise.random()"
    add_box("Flag").modifiers.new("Flutter", "WAVE")
    key(add_box("Ghost"), "hide_render", {1: True, 9: False})
    load(write(save(tmp_path / "in.blend"), suffix))
    (line,) = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert all(name in line for name in ("'Blush'", "'Flutter' gives 'Flag'", "hide 'Ghost'", "never run, of 'Face'"))
    assert {"Flag", "Ghost"} <= set(bpy.data.objects.keys())


@both_formats
@pytest.mark.parametrize("place", ["body", "face", "stashed"])
def test_a_stray_key_is_refused_by_its_frame(rig, tmp_path, suffix, place):
    face = add_skin(rig)
    animate(rig)
    if place == "face":
        key(talk(face).key_blocks["Open"], "value", {1_000_000: 1})
    else:
        turn_bone(rig, "head", (0.1, 0, 0), 1_000_000)
    if place == "stashed":
        stash(rig, "Old")
    with pytest.raises(KinemeError, match=r"in\.blend: .*key at frame 1000000"):
        write(save(tmp_path / "in.blend"), suffix)
    assert not (tmp_path / f"out{suffix}").exists()
