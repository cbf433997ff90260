"""Writing any lexicon as a graph."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from udict.data.ids import IdIndex
from udict.data.lexicon import Lexicon, Source
from udict.data.linking import BATCH, link_meanings, sorted_pairs
from udict.graph.arrow import as_texts
from udict.graph.numbering import Words, number_words
from udict.graph.storage import NO_GROUP, Folder, Lists


def write_graph(lexicon: Lexicon, path: Path) -> None:
    """Fill the empty folder `path`. The same lexicon always gives the same bytes.

    Sources keep their positions. Meanings keep their order, without those that link no two languages.
    """
    folder = Folder(path)
    words = number_words(lexicon.expressions)
    pa.default_memory_pool().release_unused()
    linked = link_meanings(_denotations(lexicon, words), words.languages)
    _write_words(folder, words, linked.used, lexicon.names)
    del words  # the next step needs its memory
    pa.default_memory_pool().release_unused()

    meaning_words = Lists(linked.starts, linked.expressions)
    folder.write_lists("meaning_words", meaning_words)
    folder.write_lists("word_meanings", _transposed(meaning_words, int(linked.used.sum())))
    _write_meanings(folder, lexicon.meanings.take(linked.meanings))
    _write_senses(folder, lexicon, IdIndex(linked.meanings))
    _write_sources(folder, lexicon.sources)
    folder.write_format()


def _denotations(lexicon: Lexicon, words: Words) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for batch in lexicon.denotations.to_batches(BATCH):
        yield batch["meaning"].to_numpy(), words.of_expression[batch["expression"].to_numpy()]


def _transposed(lists: Lists, items: int) -> Lists:
    """For each of the `items`, the rows that list it."""

    def batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(lists), BATCH):
            rows = range(start, min(start + BATCH, len(lists)))
            sizes = np.diff(lists.starts[rows.start : rows.stop + 1])
            yield lists.joined(rows), np.repeat(np.arange(rows.start, rows.stop), sizes)

    pairs = sorted_pairs(batches())
    starts = np.searchsorted(pairs, np.arange(items + 1, dtype=np.uint64) << 32)
    return Lists(starts, pairs.astype(np.int32))


def _write_words(folder: Folder, words: Words, used: np.ndarray, names: Mapping[str, str]) -> None:
    texts = words.texts if used.all() else words.texts.filter(used)
    folder.write_lists("words", as_texts(texts["text"]))
    folder.write_lists("word_keys", as_texts(texts["key"]))
    sizes = np.bincount(words.languages[used], minlength=len(words.codes))
    codes = [code for code, size in zip(words.codes, sizes, strict=True) if size]
    folder.write_array("language_starts", np.append(0, np.cumsum(sizes[sizes > 0])).astype(np.int32))
    folder.write_lists("language_codes", as_texts(codes))
    folder.write_lists("language_names", as_texts([names.get(code, "") for code in codes]))


def _write_meanings(folder: Folder, meanings: pa.Table) -> None:
    folder.write_array("meaning_sources", meanings["source"].cast(pa.int32()).to_numpy())
    weights = meanings["weight"]
    has_weights = weights.null_count < len(weights)
    folder.write_array("meaning_weights", weights.cast(pa.float64()).to_numpy() if has_weights else np.empty(0))


def _write_senses(folder: Folder, lexicon: Lexicon, kept: IdIndex) -> None:
    glosses = kept.renumber(lexicon.glosses, "meaning").sort_by("meaning")
    folder.write_array("gloss_meanings", glosses["meaning"].to_numpy())
    folder.write_lists("gloss_languages", as_texts(glosses["language"]))
    folder.write_lists("glosses", as_texts(glosses["text"]))
    parts = kept.renumber(lexicon.parts, "meaning").sort_by("meaning")
    folder.write_array("part_meanings", parts["meaning"].to_numpy())
    folder.write_lists("parts", as_texts(parts["text"]))


def _write_sources(folder: Folder, sources: Sequence[Source]) -> None:
    groups = [NO_GROUP if source.group is None else source.group for source in sources]
    folder.write_lists("source_labels", as_texts([source.label for source in sources]))
    folder.write_array("source_qualities", np.array([source.quality for source in sources], np.float64))
    folder.write_array("source_groups", np.array(groups, np.int64))
    folder.write_array("source_tests", np.array([source.split == "test" for source in sources], bool))
