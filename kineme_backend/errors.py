"""The one error that Kineme raises for anything that a user can put right."""


class KinemeError(Exception):
    """Its message is one line that names the file, the place and the fix."""
