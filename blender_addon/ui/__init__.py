"""Panels, lists and menus."""
