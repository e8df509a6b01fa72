"""Evaluate a generation on many cores or machines."""
