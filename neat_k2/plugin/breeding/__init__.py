"""Strategies that make children from a species."""
