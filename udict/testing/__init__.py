"""The conformance suite for backends. `udict backends check NAME` runs it, and so does a subclass of `BackendTests`."""

from udict.testing.conformance import BackendTests

__all__ = ["BackendTests"]
