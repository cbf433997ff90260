"""All the texts of one language, with one number for each word."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from udict.data.vectors import MISSING
from udict.data.words import folding
from udict.graph.storage import Lists
from udict.parallel.text import Text


class Passage(NamedTuple):
    """A sentence, and the place of one of its words."""

    text: str  # its name
    id: str
    sentence: str
    start: int
    end: int


class Corpus:
    """Its sentences, and their tokens, are numbered through the texts in turn."""

    def __init__(self, lang: str, texts: Mapping[str, Text]) -> None:
        self.lang = lang
        self.texts = texts
        self._fold = folding(lang)
        forms: dict[str, int] = defaultdict(count().__next__)
        self._numbers = [
            np.array([forms[form] for form in map(self._fold, text.vocabulary)], np.int32) for text in texts.values()
        ]
        self._forms = dict(forms)
        self.forms = list(forms)  # the words, folded
        numbers = np.concatenate(self._numbers)
        spellings = [word for text in texts.values() for word in text.vocabulary]
        self.words = [spellings[first] for first in np.unique(numbers, return_index=True)[1].tolist()]
        self.counts = np.bincount(numbers, np.concatenate([text.counts for text in texts.values()]))

    @cached_property
    def commonest(self) -> list[str]:
        """The words, by falling count."""
        return [self.words[number] for number in np.argsort(-self.counts, kind="stable")]

    def find(self, words: Iterable[str]) -> np.ndarray:
        """Each word's number, or MISSING."""
        return self.find_forms(map(self._fold, words))

    def find_forms(self, forms: Iterable[str]) -> np.ndarray:
        """The same for words that are folded already."""
        return np.array([self._forms.get(form, MISSING) for form in forms], np.int64)

    @cached_property
    def tokens(self) -> Lists:
        texts = self.texts.values()
        sizes = np.concatenate([np.diff(text.tokens.starts) for text in texts])
        items = [numbers[text.tokens.items] for numbers, text in zip(self._numbers, texts, strict=True)]
        return Lists(np.append(0, np.cumsum(sizes)), np.concatenate(items))

    def shared_with(self, other: "Corpus") -> tuple[np.ndarray, np.ndarray]:
        """The sentences that translate each other: their numbers here, and there."""
        ours: list[int] = []
        theirs: list[int] = []
        for name in filter(other.texts.__contains__, self.texts):
            own_start = self._first_sentence(name)
            other_start = other._first_sentence(name)
            other_rows = other.texts[name].rows_by_id()
            for label, row in self.texts[name].rows_by_id().items():
                if label in other_rows:
                    ours.append(own_start + row)
                    theirs.append(other_start + other_rows[label])
        return np.array(ours, np.int64), np.array(theirs, np.int64)

    def passage(self, token: int) -> Passage:
        from udict.parallel.splitting import word_spans

        for name, text in self.texts.items():
            if token < len(text.tokens.items):
                row = int(np.searchsorted(text.tokens.starts, token, "right")) - 1
                sentence = text.sentences[row]
                spans = word_spans(sentence)
                # A later version of Unicode may find fewer words than were stored.
                start, end = next(iter(spans[token - text.tokens.starts[row] :]), (0, 0))
                return Passage(name, text.ids[row], sentence, start, end)
            token -= len(text.tokens.items)
        raise IndexError(token)

    def _first_sentence(self, name: str) -> int:
        earlier = list(self.texts)[: list(self.texts).index(name)]
        return sum(len(self.texts[other]) for other in earlier)
