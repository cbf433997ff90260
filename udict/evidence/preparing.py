"""Letting a kind of evidence, such as an encoder, do its work on a run's words before the run is trained."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from udict.base import plugins
from udict.base.errors import UdictError
from udict.data.vectors import Vectors
from udict.data.words import folding
from udict.evidence.base import Knowledge
from udict.evidence.discovery import how_to_install, open_evidence
from udict.graph.network import Network

_LONGEST = 60  # letters; a longer phrase is nobody's translation of a word
_SPARE = 3  # times as many words are looked at as are wanted


def check_installed(choices: Mapping[str, str]) -> None:
    if missing := choices.keys() - plugins.names("evidence"):
        raise UdictError(f"--{min(missing)} needs a plugin; {how_to_install(min(missing))}.")


def prepare_evidence(
    knowledge: Knowledge,
    choices: Mapping[str, str],
    languages: Sequence[str],
    vectors: Mapping[str, Vectors],
    most: int,
) -> dict[str, Any]:
    """By kind, what the run is to record. `choices` has what the user gave for each."""
    words = {lang: own for lang in languages if (own := commonest_words(knowledge, lang, vectors.get(lang), most))}
    if len(words) < 2:
        raise UdictError(f"--{min(choices)} needs words of two languages; ingest their vectors, lists or texts.")
    return {kind.name: kind.prepare(choices[kind.name], words) for kind in open_evidence(knowledge, list(choices))}


def commonest_words(knowledge: Knowledge, lang: str, vectors: Vectors | None, most: int) -> list[str]:
    """The vectors', the texts' and the dictionaries' take turns, each in its own order, and each word comes once."""
    orders = [vectors.words if vectors else (), _by_meanings(knowledge.dictionaries, lang, _SPARE * most)]
    if knowledge.texts.has(lang):
        orders.append(knowledge.texts.corpus(lang).commonest)
    return list(islice(_distinct(filter(None, chain.from_iterable(zip_longest(*orders))), lang), most))


def _by_meanings(network: Network, lang: str, most: int) -> list[str]:
    """Those with the most meanings first. A word that only a test has would be an answer given away."""
    words = network.words_of(lang)
    words = words[np.argsort(-network.degrees(words), kind="stable")[:most]]
    owners, meanings = network.meanings(words)
    counts = np.bincount(owners, network.trust(meanings) > 0, len(words))
    return network.texts(words[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]])


def _distinct(words: Iterator[str], lang: str) -> Iterator[str]:
    form = folding(lang)
    seen = set()
    for word in words:
        if len(word) <= _LONGEST and word.isprintable() and any(map(str.isalpha, word)) and form(word) not in seen:
            seen.add(form(word))
            yield word
