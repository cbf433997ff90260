"""A dictionary as immutable, memory-mapped arrays. Reading one needs only NumPy; `udict.graph.build` writes one."""

from udict.graph.graph import Gloss, Graph

__all__ = ["Gloss", "Graph"]
