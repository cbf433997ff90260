"""Putting a lexicon's expressions in the order of a graph's words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base.threads import in_threads
from udict.data.linking import run_starts
from udict.data.words import folding

_WORDS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Words:
    """The distinct expressions, in the order of (language, fold(text), text)."""

    codes: list[str]  # sorted
    languages: np.ndarray  # each word's position in `codes`
    texts: pa.Table  # text, key; the key is the folded text, or empty where folding changes nothing
    of_expression: np.ndarray  # each expression's word


def number_words(expressions: pa.Table) -> Words:
    codes, languages = _number_languages(expressions["language"])
    texts = expressions["text"].cast(pa.large_string())
    texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()

    def sort(rows: np.ndarray) -> pa.Table:
        own = texts.take(rows)
        keys = _folded(own, languages[rows], codes)
        table = pa.table({"language": languages[rows], "key": keys, "text": own, "row": rows})
        return table.sort_by([(name, "ascending") for name in ("language", "key", "text")])

    parts = []
    of_expression = np.empty(len(expressions), np.int32)
    count = 0
    for ordered in in_threads(sort, _whole_languages(languages)):
        is_new = _differs_from_previous(ordered)
        of_expression[ordered["row"].to_numpy()] = count + np.cumsum(is_new) - 1
        parts.append(_as_stored(ordered.filter(is_new)))
        count += len(parts[-1])
    words = pa.concat_tables(parts)
    return Words(codes, words["language"].to_numpy(), words.select(["text", "key"]), of_expression)


def _number_languages(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    encoded = column.dictionary_encode().combine_chunks()
    listed = encoded.dictionary.to_pylist()
    codes = sorted(set(listed))
    places = {code: place for place, code in enumerate(codes)}
    # NumPy sorts 16-bit numbers by radix, in linear time.
    numbers = np.array([places[code] for code in listed], np.min_scalar_type(len(codes)))
    return codes, numbers[encoded.indices.to_numpy()]


def _whole_languages(languages: np.ndarray) -> list[np.ndarray]:
    """The rows by language, in batches that divide no language."""
    rows = np.argsort(languages, kind="stable").astype(np.int32)
    ordered = languages[rows]
    cuts = np.unique(np.searchsorted(ordered, ordered[_WORDS_AT_ONCE::_WORDS_AT_ONCE]))
    return np.split(rows, cuts[cuts > 0])


def _folded(texts: pa.Array, languages: np.ndarray, codes: list[str]) -> pa.Array:
    """`fold` of each text. The `languages` are positions in `codes`, and rise."""
    starts = run_starts(languages)
    rules = [folding(codes[number]) for number in languages[starts]]
    # Arrow's lower case is the rule's only for most of ASCII; a final sigma, for one, differs.
    is_special = pc.match_substring_regex(texts, r"[^ -~]|[I_`]")
    owners = np.searchsorted(starts, np.flatnonzero(is_special.to_numpy(zero_copy_only=False)), "right") - 1
    special = zip(owners.tolist(), texts.filter(is_special).to_pylist(), strict=True)
    others = pa.array([rules[owner](text) for owner, text in special], texts.type)
    return pc.replace_with_mask(pc.ascii_lower(texts), is_special, others)


def _differs_from_previous(ordered: pa.Table) -> np.ndarray:
    same_language = pc.equal(ordered["language"][1:], ordered["language"][:-1])
    same_text = pc.equal(ordered["text"][1:], ordered["text"][:-1])
    differs = np.ones(len(ordered), bool)
    differs[1:] = ~pc.and_(same_language, same_text).to_numpy()
    return differs


def _as_stored(words: pa.Table) -> pa.Table:
    texts = words["text"].cast(pa.string())  # a batch needs only 32-bit offsets
    keys = pc.if_else(pc.equal(words["key"], words["text"]), "", words["key"]).cast(pa.string())
    return pa.table({"language": words["language"], "text": texts, "key": keys})
