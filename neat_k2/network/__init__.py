"""Compile a genome to a network, and run it."""

from neat_k2.network.group import NetworkGroup
from neat_k2.network.network import Network, is_connected

__all__ = ["Network", "NetworkGroup", "is_connected"]
