"""The workspace on disk: errors, atomic files, locks, config and the journal."""
