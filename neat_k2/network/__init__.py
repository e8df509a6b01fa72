"""Compile a genome to a network, and run it."""

from neat_k2.network.group import NetworkGroup
from neat_k2.network.network import Network

__all__ = ["Network", "NetworkGroup"]
