"""The explorer: one page about a run, served from its file or written as a report to send."""

from neat_k2.viewer.report import write_report
from neat_k2.viewer.server import Viewer

__all__ = ["Viewer", "write_report"]
