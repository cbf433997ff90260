"""Growing a partial copy of PanLex by new rows alone.

The rows hold none of PanLex's ids, so a stored meaning is known by its source and its words. Meanings that agree in
both are interchangeable.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from udict.data.ids import IdIndex
from udict.data.lexicon import Lexicon
from udict.data.linking import link_meanings, run_starts, sorted_pairs, unpack
from udict_db import bulk
from udict_db.dictionaries import Dictionary

_SOURCE_IDENTITY = ("label", "quality", "source_group", "licence")


class OtherContent(Exception):
    """The stored rows do not come from the copy that is to add to them."""


class _Match(NamedTuple):
    """For each row, the position of the first stored row that equals it; -1 for none."""

    stored: np.ndarray
    read: np.ndarray


def append_missing(connection: Connection, dictionary: Dictionary, lexicon: Lexicon) -> None:
    """Add what the dictionary lacks of `lexicon`, which was read for its languages and further ones."""
    stored = bulk.read_lexicon(connection, dictionary.id)
    if not len(stored.meanings):
        if len(lexicon.meanings):
            bulk.append_lexicon(connection, dictionary.id, *lexicon.store_tables())
            bulk.analyse(connection)
        return
    if not len(lexicon.meanings):
        raise OtherContent
    source_rows = lexicon.source_table()
    sources = _match(_source_keys(stored.sources), _source_keys(source_rows))
    words = _match(_word_keys(stored.expressions), _word_keys(lexicon.expressions))
    meanings = _match_meanings(stored, lexicon, sources, words)
    bulk.append_lexicon(
        connection,
        dictionary.id,
        _with_ids(source_rows, stored.sources, sources.read),
        _with_ids(lexicon.expressions, stored.expressions, words.read),
        _with_ids(lexicon.meaning_table(), stored.meanings, meanings),
        _new_denotations(lexicon, meanings, words.read),
    )
    bulk.analyse(connection)


def _source_keys(sources: pa.Table) -> pa.Array:
    return pa.array([repr(row) for row in sources.select(_SOURCE_IDENTITY).to_pylist()], pa.string())


def _word_keys(expressions: pa.Table) -> pa.Array:
    columns = [expressions[name].cast(pa.string()) for name in ("language", "text")]
    return pc.binary_join_element_wise(*columns, " ").combine_chunks()


def _match(stored: pa.Array, read: pa.Array) -> _Match:
    return _Match(pc.index_in(stored, stored).to_numpy(), pc.index_in(read, stored).fill_null(-1).to_numpy())


def _match_meanings(stored: bulk.StoredLexicon, lexicon: Lexicon, sources: _Match, words: _Match) -> np.ndarray:
    """For each meaning of the lexicon, the position of a stored one of its own, or -1."""
    languages = stored.expressions["language"].combine_chunks().dictionary_encode().indices.to_numpy()
    links = IdIndex(stored.meanings["id"].to_numpy()).renumber(stored.denotations, "meaning_id")
    links = IdIndex(stored.expressions["id"].to_numpy()).renumber(links, "expression_id")
    owners = IdIndex(stored.sources["id"].to_numpy()).positions(stored.meanings["source_id"].to_numpy())
    old = _by_content(
        links["meaning_id"].to_numpy(),
        words.stored[links["expression_id"].to_numpy()],
        sources.stored[owners],
        languages,
    )

    # A meaning that was stored has all its words of the old languages among the stored ones.
    members = words.read[lexicon.denotations["expression"].to_numpy()]
    is_old = members >= 0
    new = _by_content(
        lexicon.denotations["meaning"].to_numpy()[is_old],
        members[is_old],
        sources.read[lexicon.meanings["source"].to_numpy()],
        languages,
    )
    if not old.drop_columns("meaning").equals(new.drop_columns("meaning")):
        raise OtherContent
    matches = np.full(len(lexicon.meanings), -1)
    matches[new["meaning"].to_numpy()] = old["meaning"].to_numpy()
    return matches


def _by_content(meanings: np.ndarray, words: np.ndarray, sources: np.ndarray, languages: np.ndarray) -> pa.Table:
    """(meaning, source, words) for the meanings with two languages, sorted by the last two. `words` is as bytes."""
    linked = link_meanings([(meanings, words)], languages)
    members = np.flatnonzero(linked.used)[linked.expressions]
    buffers = [None, pa.py_buffer(linked.starts.astype(np.int64) * members.itemsize), pa.py_buffer(members)]
    content = pa.Array.from_buffers(pa.large_binary(), len(linked.meanings), buffers)
    table = pa.table({"meaning": linked.meanings, "source": sources[linked.meanings], "words": content})
    return table.sort_by([("source", "ascending"), ("words", "ascending")])


def _with_ids(rows: pa.Table, stored: pa.Table, matches: np.ndarray) -> pa.Table:
    return rows.append_column("id", stored["id"].take(pa.array(matches, mask=matches < 0)))


def _new_denotations(lexicon: Lexicon, meanings: np.ndarray, words: np.ndarray) -> pa.Table:
    """Those whose meaning or word is new."""
    owners = lexicon.denotations["meaning"].to_numpy()
    members = lexicon.denotations["expression"].to_numpy()
    is_new = (meanings[owners] < 0) | (words[members] < 0)
    # Two expressions that differed only by spaces at their ends are one stored word, and must give one row.
    first_alike = pc.index_in(words, pa.array(words)).to_numpy()
    members = np.where(words[members] < 0, members, first_alike[members])
    pairs = sorted_pairs([(owners[is_new], members[is_new])])
    return pa.table(list(unpack(pairs[run_starts(pairs)])), ["meaning", "expression"])
