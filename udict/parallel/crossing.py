"""One space for several languages from skip-gram, with contexts that cross aligned sentences (Ammar et al. 2016).

A word should predict its own neighbours, and those of the word that it is aligned with. Here each aligned word
changes places with its partner half of the time, so that plain skip-gram sees both kinds of context, drawn anew in
each epoch.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from udict.base.errors import UdictError
from udict.base.optional import require_gensim
from udict.base.progress import Reporter
from udict.data.pairs import check_connected
from udict.data.vectors import Vectors
from udict.graph.storage import Lists
from udict.parallel.library import Library
from udict.parallel.skipgram import Recipe, checked_size, fit, spelt_out

_CROSSING = 0.5


def learn_together(
    library: Library, languages: Sequence[str], changes: Mapping[str, int], seed: int, reporter: Reporter
) -> dict[str, Vectors]:
    """`changes` overrule the `Recipe` that suits the texts' size."""
    require_gensim("Learning vectors across texts")
    from gensim.models import Word2Vec

    if lacking := [lang for lang in languages if not library.has(lang)]:
        raise UdictError(f"There is no text in {', '.join(lacking)} to learn from; add one with `udict ingest text`.")
    links = [link for link in combinations(languages, 2) if library.are_parallel(*link)]
    check_connected(languages, links, "they need texts of one name", by="text")
    corpora = {lang: library.corpus(lang) for lang in languages}
    recipe = replace(Recipe.for_size(max(map(checked_size, corpora.values()))), **changes)

    # All languages' words in one vocabulary, so that those which are spelt alike stay apart.
    keys = [f"{lang} {word}" for lang, corpus in corpora.items() for word in corpus.words]
    sizes = [len(corpus.words) for corpus in corpora.values()]
    firsts = dict(zip(languages, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
    tokens = {lang: corpus.tokens.items + firsts[lang] for lang, corpus in corpora.items()}
    partners: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {lang: [] for lang in languages}
    for first, second in links:
        ours, theirs = library.aligned_tokens(first, second)
        partners[first].append((ours, tokens[second][theirs]))
        partners[second].append((theirs, tokens[first][ours]))
    rng = np.random.default_rng(seed)

    def sentences() -> Iterator[list[str]]:
        """The languages take turns, since what is read last counts most."""
        crossed = [
            Lists(corpora[lang].tokens.starts, _crossed(tokens[lang], partners[lang], rng)) for lang in languages
        ]
        streams = [spelt_out(own, keys) for own in crossed]
        turns = rng.permutation(np.repeat(np.arange(len(crossed)), list(map(len, crossed))))
        return (next(streams[turn]) for turn in turns.tolist())

    model = Word2Vec(**recipe.as_arguments(seed))
    counts = np.concatenate([corpus.counts for corpus in corpora.values()]).astype(int).tolist()
    fit(model, dict(zip(keys, counts, strict=True)), sentences, reporter, "Learning vectors across the texts")
    vectors = {}
    for lang in languages:
        own = [key for key in model.wv.index_to_key if key.startswith(f"{lang} ")]
        vectors[lang] = Vectors([key.partition(" ")[2] for key in own], model.wv[own], language=lang)
    return vectors


def _crossed(
    tokens: np.ndarray, partners: Sequence[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator
) -> np.ndarray:
    """`partners` has, for each other language, the places of the aligned tokens and the words that they match."""
    choices = np.where(rng.random(len(tokens)) < _CROSSING, rng.integers(len(partners), size=len(tokens)), -1)
    crossed = tokens.copy()
    for number, (places, words) in enumerate(partners):
        chosen = choices[places] == number
        crossed[places[chosen]] = words[chosen]
    return crossed
