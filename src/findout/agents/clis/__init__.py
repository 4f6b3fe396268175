"""Coding agents' command-line programs as back ends, on the login that the user already has."""
