"""Ways of learning the maps. Each is a `Method`, found through the entry point group `udict.methods`."""

from udict.methods.base import DEFAULT_METHOD, Job, Maps, Method, Solution, get_method

__all__ = ["DEFAULT_METHOD", "Job", "Maps", "Method", "Solution", "get_method"]
