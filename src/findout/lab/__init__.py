"""Trials and statistics. The lab knows no model."""
