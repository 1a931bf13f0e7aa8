"""Kineme's Blender extension. Importing it is free: the headless child uses `scene` and `render` without the rest."""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
