"""Findings, their grades and their citations."""
