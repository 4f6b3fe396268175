"""The R&D workflow: from an idea to verified code, in phases."""
