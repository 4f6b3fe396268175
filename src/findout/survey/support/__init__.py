"""Whether words are borne out by their source: for surveys, sessions and `check` alike."""
