"""Explain a network by what it does on a sample of its inputs."""

from neat_k2.explain.input_importance import importance
from neat_k2.explain.simplification import simplify

__all__ = ["importance", "simplify"]
