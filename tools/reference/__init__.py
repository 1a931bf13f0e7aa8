"""The manual's reference pages, made from the code: `python -m tools.reference`."""
