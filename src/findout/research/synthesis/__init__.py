"""`synthesize`: what the library says on a topic, with a located quote behind every statement."""
