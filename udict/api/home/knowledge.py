"""What a home offers to the kinds of evidence."""

from udict.api.home.home import Home
from udict.api.home.stored_texts import open_library
from udict.evidence.base import Knowledge
from udict.graph.network import Network


def knowledge_of(home: Home, network: Network) -> Knowledge:
    """Without a run."""
    cache = home.cache / "evidence"
    return Knowledge(network, texts=open_library(home), reporter=home.reporter, offline=home.offline, cache=cache)
