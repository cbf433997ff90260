"""Writing dictionaries that are stored as rows as a graph."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, Row

from udict.base.languages import own_name
from udict.data.lexicon import Lexicon, Source
from udict.graph.build import write_graph
from udict.graph.network import usual_quality
from udict.graph.storage import Folder
from udict.graph.walks import places_among
from udict_db import contents


def write_index(connection: Connection, sources: Sequence[Row[Any]], path: Path) -> None:
    """Fill an empty folder with the graph of the `sources`, which are neighbours in the order of their ids."""
    lexicon = _lexicon(contents.read_contents(connection, sources[0].id), sources)
    write_graph(lexicon, path)
    Folder(path).write_array("usual_qualities", _usual_qualities(lexicon, sources))


def _lexicon(stored: contents.Contents, sources: Sequence[Row[Any]]) -> Lexicon:
    owners = places_among(stored.meanings[:, 1], np.array([source.id for source in sources]))
    order = np.flatnonzero(owners >= 0)
    order = order[np.argsort(stored.meanings[order, 0])]
    meaning_ids = stored.meanings[order, 0]

    rows = places_among(meaning_ids, stored.details["id"].to_numpy())
    details = stored.details.take(pa.array(rows, mask=rows < 0))

    ids = stored.expressions["id"].to_numpy()
    by_id = np.argsort(ids)
    meanings = places_among(stored.denotations[:, 0], meaning_ids)
    words = by_id[np.searchsorted(ids[by_id], stored.denotations[meanings >= 0, 1])]
    codes = stored.expressions["language"].combine_chunks().dictionary_encode()
    named = pa.array(map(own_name, codes.dictionary.to_pylist()), pa.string())
    return Lexicon.of_tables(
        [_source(source) for source in sources],
        pa.table({"language": named.take(codes.indices), "text": stored.expressions["text"]}),
        details.append_column("source", pa.array(owners[order])),
        pa.table({"meaning": meanings[meanings >= 0], "expression": words}),
    )


def _source(row: Row[Any]) -> Source:
    """A group's number only means something within its dictionary."""
    group = None if row.source_group is None else row.dictionary_id << 32 | row.source_group & 0xFFFFFFFF
    return Source(row.label, row.quality, group, split=row.split)


def _usual_qualities(lexicon: Lexicon, sources: Sequence[Row[Any]]) -> np.ndarray:
    """A list with scores has a scale of its own. Other sources are rated on their dictionary's."""
    ratings = defaultdict(list)
    for source in sources:
        ratings[source.dictionary_id].append(source.quality)
    by_dictionary = {owner: usual_quality(np.array(qualities)) for owner, qualities in ratings.items()}
    usual = np.array([by_dictionary[source.dictionary_id] for source in sources])
    scored = lexicon.meanings.drop_null().group_by("source").aggregate([("weight", "list")])
    for source, weights in zip(scored["source"].to_pylist(), scored["weight_list"], strict=True):
        usual[source] = usual_quality(weights.values.to_numpy())
    return usual
