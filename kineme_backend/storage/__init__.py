"""The `.kineme` file: fitted parts under fixed keys, and migrations between its formats."""
