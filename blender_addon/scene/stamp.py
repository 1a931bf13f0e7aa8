"""Labels in renders, through Blender's own burnt-in note."""

import bpy

KEY = "kineme_stamp"
"""On the scene: the animator's metadata settings, to give back."""
LEGIBLE = {"stamp_foreground": (1, 1, 1, 1), "stamp_background": (0, 0, 0, 0.85)}


def _switches(render: bpy.types.RenderSettings) -> list[str]:
    return [prop.identifier for prop in render.bl_rna.properties if prop.identifier.startswith("use_stamp")]


def begin_stamp(scene: bpy.types.Scene) -> None:
    """Burn in the note, and beside it only what was burnt in already."""
    if KEY not in scene:
        render = scene.render
        shorter_side = min(render.resolution_x, render.resolution_y) * render.resolution_percentage // 100
        changes: dict[str, object] = {**dict.fromkeys(_switches(render), False), **LEGIBLE}
        changes["stamp_font_size"] = max(shorter_side // 24, 12)
        scene[KEY] = {name: getattr(render, name) for name in [*changes, "stamp_note_text"]}
        if not render.use_stamp:
            for name, value in changes.items():
                setattr(render, name, value)
        render.use_stamp = render.use_stamp_note = True


def end_stamp(scene: bpy.types.Scene) -> None:
    if KEY in scene:
        for name, value in scene[KEY].items():
            setattr(scene.render, name, value)
        del scene[KEY]


def update_stamp(scene: bpy.types.Scene, *, blank: bool = False) -> None:
    """Set the note to the current frame's labels, a line for each character, after the animator's own note."""
    if KEY not in scene:
        return
    from .clock import frame_rate
    from .labels import read_labels

    seen = [] if blank else [item for item in scene.objects if item.pose and not item.kineme.stand_in_for]
    labelled = {item.name: labels for item in seen if (labels := read_labels(item))}
    own = scene[KEY]
    lines = [own["stamp_note_text"]] if own["use_stamp"] and own["use_stamp_note"] else []
    for name, labels in labelled.items():
        if words := labels.words_at(scene.frame_current_final, frame_rate(scene)):
            lines.append(f"{name}: " * (len(labelled) > 1) + "  |  ".join(words))
    if scene.render.stamp_note_text != (note := "\n".join(lines)):
        scene.render.stamp_note_text = note
