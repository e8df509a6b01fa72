"""Moved to neat_k2.runs.recording.recorder."""

from neat_k2.runs.recording.recorder import record as record
