"""The command line: parse, call one operation, present. Imports are lazy, to start fast."""
