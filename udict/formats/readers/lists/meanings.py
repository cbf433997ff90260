"""A list's entries as a lexicon."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base.files import checksum
from udict.data.lexicon import Lexicon, Source
from udict.data.linking import run_starts, sorted_pairs, unpack
from udict.formats.readers.lists.words import NEXT_WORD

_FIELD = "\t"


def as_lexicon(source: Source, words: pa.Table, details: pa.Table) -> Lexicon:
    """A row is a meaning. Rows that are alike are one, and so are those of one headword that have the same sense."""
    headwords = words.column(0)
    is_sense = pc.and_(details["sense"].is_valid(), headwords.is_valid())
    others = [pc.if_else(is_sense, None, column) for column in words.columns[1:]]
    encoded = _lines([headwords, *others], details).dictionary_encode()
    meanings = encoded.indices.to_numpy()
    firsts = details.take(np.unique(meanings, return_index=True)[1])

    expressions = []
    denotations = []
    count = 0
    for lang, column in zip(words.column_names, words.columns, strict=True):
        lists = pc.split_pattern(column.combine_chunks(), NEXT_WORD)
        members = lists.flatten().dictionary_encode()
        denotations.append((meanings[pc.list_parent_indices(lists).to_numpy()], members.indices.to_numpy() + count))
        expressions.append(pa.table({"language": pa.repeat(lang, len(members.dictionary)), "text": members.dictionary}))
        count += len(members.dictionary)
    pairs = sorted_pairs(denotations)
    owners, members = unpack(pairs[run_starts(pairs)])
    return Lexicon.of_tables(
        [source],
        pa.concat_tables(expressions),
        firsts.append_column("source", pa.array(np.zeros(len(firsts), np.int32))).rename_columns({"score": "weight"}),
        pa.table({"meaning": owners.astype(np.int32), "expression": members}),
    )


def fingerprint(words: pa.Table, details: pa.Table, split: str) -> str:
    """Of the content, in any order. Stored lists are known by it, so for plain pairs it must stay as it is."""
    lines = pc.binary_join_element_wise(_lines(words.columns, details), "", "\n")
    ordered = lines.take(pc.sort_indices(lines))
    _, offsets, data = ordered.buffers()
    size = int(np.frombuffer(offsets, np.int32)[len(ordered)])
    return checksum([f"{' '.join(words.column_names)} {split}\n".encode() + data[:size].to_pybytes()])


def _lines(words: list[pa.ChunkedArray], details: pa.Table) -> pa.StringArray:
    """A text for each row that tells it from any other."""
    scores = details["score"].combine_chunks().dictionary_encode(null_encoding="encode")
    fields = [*words, pa.array(map(str, scores.dictionary.to_pylist()), pa.string()).take(scores.indices)]
    senses = details.select(["part", "sense", "gloss"]).columns
    if any(column.null_count < len(column) for column in senses):
        fields += senses
    return pc.binary_join_element_wise(*fields, _FIELD, null_handling="replace").combine_chunks()
