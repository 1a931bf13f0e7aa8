"""Operators: read properties, call the backend, call scene, report."""
