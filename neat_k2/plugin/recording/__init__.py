"""Moved to neat_k2.runs.recording."""
