"""A project's files, in GRD's layout. People and models edit them too."""
