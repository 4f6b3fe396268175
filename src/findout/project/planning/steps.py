"""Importing this declares the planning steps."""

from findout.project.planning import feasibility, iterate, phase, product, research, roadmap

__all__ = ["feasibility", "iterate", "phase", "product", "research", "roadmap"]
