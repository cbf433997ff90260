"""Which words of a corpus seem to be forms of one word. A dictionary lists one of them, and a text uses them all."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from udict.data.vectors import MISSING
from udict.graph.headwords import stemmer
from udict.graph.walks import flattened, pair_keys
from udict.parallel.corpus import Corpus
from udict.parallel.tally import Tally

_BEGINNING = 5  # letters, which stand in for the stem in a language without a stemmer
_SHORTEST_ROOT = 2
_LONGEST_WORD = 40  # letters; what is longer has no roots


class Forms:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.stem = stemmer(corpus.lang[:3]) or (lambda form: form[:_BEGINNING])

    def kin(self, forms: Sequence[str]) -> Tally:
        """For each folded word, whether the corpus has it or not, the other words with its stem."""
        known = self._corpus.forms
        families = (self._families.get(self.stem(form), ()) for form in forms)
        return _marked(
            [[word for word in own if known[word] != form] for form, own in zip(forms, families, strict=True)]
        )

    def of_roots(self, amounts: Tally) -> Tally:
        """Each word's amount, passed on to the words that it consists of but for affixes: `yi` of `woyi`.

        A root gets the more, the more of the word it is.
        """
        words, places = np.unique(amounts.columns, return_inverse=True)
        forms = self._corpus.forms
        roots = [self._roots(forms[word]) for word in words.tolist()]
        passed = _marked([roots[place] for place in places.tolist()])
        pairs = zip(passed.columns.tolist(), amounts.columns[passed.rows].tolist(), strict=True)
        shares = np.array([len(forms[root]) / len(forms[word]) for root, word in pairs])
        return Tally.of(amounts.rows[passed.rows], passed.columns, amounts.amounts[passed.rows] * shares)

    def _roots(self, form: str) -> list[int]:
        lengths = range(max(_SHORTEST_ROOT, len(form) // 3), len(form) if len(form) <= _LONGEST_WORD else 0)
        parts = {form[start : start + length] for length in lengths for start in range(len(form) - length + 1)}
        return [word for word in self._corpus.find_forms(parts).tolist() if word != MISSING]

    @cached_property
    def _families(self) -> dict[str, list[int]]:
        families = defaultdict(list)
        for word, stem in enumerate(map(self.stem, self._corpus.forms)):
            families[stem].append(word)
        return dict(families)


def _marked(lists: Sequence[Sequence[int]]) -> Tally:
    """A 1 for each item of each list."""
    keys = pair_keys(*flattened(lists))
    return Tally(np.sort(keys), np.ones(len(keys)))
