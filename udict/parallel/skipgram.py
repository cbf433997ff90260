"""Word vectors from a corpus, by gensim's skip-gram, with settings that follow the corpus's size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from udict.base.errors import UdictError
from udict.base.optional import require_gensim
from udict.base.progress import Reporter
from udict.base.threads import cores
from udict.data.subwords import Subwords
from udict.data.vectors import Vectors
from udict.graph.storage import Lists
from udict.parallel.corpus import Corpus

FEWEST_TOKENS = 100
_SMALL = 2_000_000  # tokens; up to here one thread trains, so that the result is the same each time
_TOKENS_TO_SEE = 2_000_000  # over all epochs
_PIECES = (3, 6)  # letters of a subword


@dataclass(frozen=True)
class Recipe:
    width: int
    epochs: int
    least_count: int  # of a word that gets a vector
    threads: int
    window: int = 5

    @classmethod
    def for_size(cls, tokens: int) -> "Recipe":
        """A small text is read more often, keeps its rare words, and cannot fill many dimensions."""
        epochs = int(np.clip(_TOKENS_TO_SEE // tokens, 5, 30))
        if tokens <= _SMALL:
            return cls(width=100, epochs=epochs, least_count=1, threads=1)
        return cls(width=100 if tokens <= 10 * _SMALL else 300, epochs=epochs, least_count=3, threads=cores())

    def as_arguments(self, seed: int) -> dict[str, Any]:
        """Of gensim's models."""
        sizes = {"vector_size": self.width, "epochs": self.epochs, "window": self.window}
        return sizes | {"sg": 1, "alpha": 0.05, "min_count": self.least_count, "workers": self.threads, "seed": seed}


@dataclass(frozen=True)
class Passes:
    """Sentences that can be gone through again, as gensim does in each epoch."""

    sentences: Callable[[], Iterable[list[str]]]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.sentences())


def learn_vectors(corpus: Corpus, reporter: Reporter, seed: int = 0) -> Vectors:
    """fastText's model (Bojanowski et al. 2017), whose subwords also give a vector to a word that the text lacks."""
    require_gensim("Learning vectors from a text")
    from gensim.models import FastText

    tokens = checked_size(corpus)
    recipe = Recipe.for_size(tokens)
    buckets = int(np.clip(8 * len(corpus.words), 1000, 500_000))
    model = FastText(**recipe.as_arguments(seed), min_n=_PIECES[0], max_n=_PIECES[1], bucket=buckets)
    counts = dict(zip(corpus.words, corpus.counts.astype(int).tolist(), strict=True))
    fit(model, counts, lambda: spelt_out(corpus.tokens, corpus.words), reporter, f"Learning vectors of {corpus.lang}")
    learnt = model.wv
    return Vectors(list(learnt.index_to_key), learnt.vectors, Subwords(learnt.vectors_ngrams, *_PIECES))


def checked_size(corpus: Corpus) -> int:
    tokens = int(corpus.counts.sum())
    if tokens < FEWEST_TOKENS:
        raise UdictError(f"Vectors need a text of {FEWEST_TOKENS} words at the least, and {corpus.lang} has {tokens}.")
    return tokens


def fit(
    model: Any, counts: dict[str, int], sentences: Callable[[], Iterable[list[str]]], reporter: Reporter, activity: str
) -> None:
    """Train one of gensim's models. `counts` are those of the words in one pass over the `sentences`."""
    tokens = sum(counts.values())
    model.build_vocab_from_freq(counts)
    with reporter.task(activity, tokens * model.epochs) as advance:

        def reported() -> Iterator[list[str]]:
            for sentence in sentences():
                advance(len(sentence))
                yield sentence

        model.train(Passes(reported), total_words=tokens, epochs=model.epochs)


def spelt_out(tokens: Lists, words: Sequence[str]) -> Iterator[list[str]]:
    for row in range(len(tokens)):
        yield [words[word] for word in tokens[row].tolist()]
