"""The commands of the R&D workflow."""
