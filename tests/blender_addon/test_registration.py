import subprocess
import sys

import bpy
import bpy.utils.previews
import kineme_blender
from kineme_blender import child, registration


def traces():
    handlers = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    menus = bpy.types.TOPBAR_MT_file_import, bpy.types.TOPBAR_MT_file_export
    return (
        [list(functions) for functions in handlers if isinstance(functions, list)],
        [list(menu._dyn_ui_initialize()) for menu in menus],
        [kind.bl_rna.properties.keys() for kind in (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager)],
        [item for item in registration.CLASSES if item.is_registered],
        len(bpy.utils.previews._uuid_open),
    )


def test_disabling_leaves_nothing_behind(ops, hero):

    kineme_blender.unregister()
    before = traces()
    kineme_blender.register()
    ops.generate()
    bpy.context.scene.kineme.kineme_menu = "1"
    bpy.context.scene.kineme.show_in_renders = True
    assert bpy.context.scene.render.stamp_note_text
    work = child.Child("Training")
    work.start(["generate", "--seconds", "80000", "-o", work.folder / "long.csv"])
    assert traces() != before

    kineme_blender.unregister()
    assert traces() == before
    assert not bpy.context.scene.render.stamp_note_text
    assert work._process.poll() is not None and not work.folder.exists() and not child.running


def test_enabling_loads_no_library_and_python_still_exits():
    script = """
import sys, bpy
before = set(sys.modules)
import kineme_blender.scene, kineme_blender.render
assert "kineme_blender.registration" not in sys.modules
kineme_blender.register()
print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert "kineme_backend kineme_blender" in done.stdout.splitlines()


def test_everything_has_a_tooltip_and_every_change_is_an_undo_step(ops):
    for name in dir(ops):
        operator = getattr(ops, name)
        described = operator.get_rna_type()
        shown = [p for p in described.properties if not p.is_hidden and p.identifier != "rna_type"]
        assert described.description and all(prop.description for prop in shown), name
        assert ("UNDO" in operator.bl_options) == (name not in {"export_motion", "export_notes", "stop"})


def test_only_adding_and_training_are_possible_without_a_character(ops):
    assert {name for name in dir(ops) if getattr(ops, name).poll()} == {"add_character", "train"}
