"""The pairs that a graph attests."""

import numpy as np
import pyarrow as pa

from udict.base.languages import LanguagePair
from udict.data.scores import ATTESTATIONS, aggregate
from udict.graph import Graph
from udict.graph.arrow import take_texts


def graph_attestations(graph: Graph, link: LanguagePair, dictionary_id: int) -> pa.Table:
    """What `attestation_table` gives for a dictionary of rows."""
    links = graph.links(*link)
    rows = pa.table(
        {
            "first": links.first,
            "second": links.second,
            "group": graph.groups(links.meanings),
            "quality": graph.qualities(links.meanings),
        }
    )
    best = aggregate(rows, ["first", "second", "group"], "quality", "max", "quality")
    words = [take_texts(graph.words, best[side].to_numpy()) for side in ("first", "second")]
    owners = np.full(len(best), dictionary_id, np.int32)
    return pa.table([*words, owners, best["group"], best["quality"]], schema=ATTESTATIONS)
