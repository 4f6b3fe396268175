"""The change design: patches to a git repository, each judged against the best so far."""
