"""One text in one language: its sentences as they were written, and as numbered words."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np

from udict.base.progress import Advance
from udict.data.words import folding, lower_case
from udict.graph.storage import Folder, Lists, Texts

REMEDY = "ingest the text again"
_USUALLY = 0.9  # the share of a word's occurrences that makes a capital its own


@dataclass(frozen=True, eq=False)
class Text:
    words: Texts  # one spelling of each, commonest first
    counts: np.ndarray  # of each word
    tokens: Lists  # for each sentence, the numbers of its words in their order
    sentences: Texts
    ids: Texts  # of the sentences; line numbers where the file had none

    @classmethod
    def of(
        cls, ids: Sequence[str], sentences: Sequence[str], lang: str, advance: Advance = lambda amount: None
    ) -> "Text":
        """Spellings that `fold` alike are one word. `advance` is told of each sentence."""
        spellings, written = _split(sentences, advance)
        words, numbers = _vocabulary(spellings, written, lang)
        counts = np.bincount(numbers[written.items], minlength=len(words))
        order = np.argsort(-counts, kind="stable")
        ranks = np.argsort(order).astype(np.int32)
        tokens = Lists(written.starts, ranks[numbers][written.items])
        return cls(_packed(words[word] for word in order), counts[order], tokens, _packed(sentences), _packed(ids))

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.words.take(np.arange(len(self.words)))

    @cached_property
    def filled(self) -> np.ndarray:
        """The rows that have words. The others only keep the place of a missing sentence."""
        return np.flatnonzero(np.diff(self.tokens.starts))

    def rows_by_id(self) -> dict[str, int]:
        return dict(zip(self.ids.take(self.filled), self.filled.tolist(), strict=True))

    def save(self, path: Path) -> None:
        folder = Folder(path)
        folder.write_array("counts", self.counts)
        for name in ("words", "tokens", "sentences", "ids"):
            folder.write_lists(name, getattr(self, name))

    @classmethod
    def open(cls, path: Path) -> "Text":
        """Map a saved text into memory."""
        folder = Folder(path, REMEDY)
        sentences = folder.texts("sentences")
        return cls(
            folder.texts("words"), folder.array("counts"), folder.lists("tokens"), sentences, folder.texts("ids")
        )


def _split(sentences: Iterable[str], advance: Advance) -> tuple[list[str], Lists]:
    """The distinct spellings, and each sentence as their numbers."""
    from udict.parallel.splitting import split_words  # slow to import, and a saved text is split already

    numbers: dict[str, int] = defaultdict(count().__next__)
    tokens = array("i")
    starts = array("q", [0])
    for sentence in sentences:
        tokens.extend(map(numbers.__getitem__, split_words(sentence)))
        starts.append(len(tokens))
        advance(1)
    return list(numbers), Lists(np.array(starts, np.int64), np.array(tokens, np.int32))


def _vocabulary(spellings: Sequence[str], written: Lists, lang: str) -> tuple[list[str], np.ndarray]:
    """Each word in its commonest spelling, and each spelling's word. Only a name keeps its capital."""
    counts = np.bincount(written.items, minlength=len(spellings))
    beginnings = written.starts[:-1][np.diff(written.starts) > 0]
    within = counts - np.bincount(written.items[beginnings], minlength=len(spellings))
    forms: dict[str, int] = defaultdict(count().__next__)
    numbers = np.array([forms[form] for form in map(folding(lang), spellings)], np.int32)
    capitals = np.array([spelling != spelling.lower() for spelling in spellings], bool)
    is_name = np.bincount(numbers, within * capitals) > _USUALLY * np.bincount(numbers, within)
    commonest = {numbers[spelling]: spellings[spelling] for spelling in np.lexsort((counts, within)).tolist()}
    words = [commonest[word] if is_name[word] else lower_case(commonest[word], lang) for word in range(len(forms))]
    return words, numbers


def _packed(texts: Iterable[str]) -> Texts:
    items = bytearray()
    starts = array("q", [0])
    for text in texts:
        items += text.encode()
        starts.append(len(items))
    return Texts(np.array(starts, np.int64), np.frombuffer(items, np.uint8))
