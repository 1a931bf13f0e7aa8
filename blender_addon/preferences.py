"""The add-on's preferences."""

import bpy
from bpy.props import BoolProperty, StringProperty


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    models_folder: StringProperty(
        name="Models Folder",
        description="Where trained models and styles are kept. If empty, Blender's folder for your data files",
        subtype="DIR_PATH",
    )
    autoplay: BoolProperty(
        name="Play New Motion", description="Start playback after generating or importing", default=True
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "models_folder")
        self.layout.prop(self, "autoplay")


def preference(name: str) -> str | bool:
    """Its value, or its default where the add-on was registered by a script and so has no preferences."""
    addon = bpy.context.preferences.addons.get(__package__)
    return getattr(addon.preferences, name) if addon else Preferences.bl_rna.properties[name].default
