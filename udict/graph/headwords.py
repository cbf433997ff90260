"""Finding the headword that someone means, from a word as they type it."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from udict.data.words import fold, folding
from udict.graph.network import Network

# What stands before a verb or a noun when it is named, and which one dictionary writes and another leaves out.
_MARKERS = {
    "dan": ("at",),
    "eng": ("to", "the", "a", "an"),
    "isl": ("að",),
    "nno": ("å",),
    "nob": ("å",),
    "ron": ("a",),
    "swe": ("att",),
}
# Snowball's stemmers, under the two-letter codes that it knows them by.
_STEMMERS = dict(
    entry.split(":")
    for entry in [
        "arb:ar",
        "cat:ca",
        "dan:da",
        "deu:de",
        "ell:el",
        "eng:en",
        "eus:eu",
        "fin:fi",
        "fra:fr",
        "gle:ga",
        "hin:hi",
        "hun:hu",
        "hye:hy",
        "ind:id",
        "ita:it",
        "lit:lt",
        "nld:nl",
        "nob:no",
        "npi:ne",
        "por:pt",
        "ron:ro",
        "rus:ru",
        "spa:es",
        "srp:sr",
        "swe:sv",
        "tam:ta",
        "tur:tr",
        "ydd:yi",
    ]
)
_NEAR_WORDS = 48  # that begin with a stem, and are tried as its lemma
_SHORTEST_STEM = 3
_LONGEST_ENDING = 4  # in a language without a stemmer


def spellings(typed: str, lang: str) -> Iterator[str]:
    """The ways in which a dictionary may write what was typed, likeliest first, apart from what `fold` evens out."""
    yield typed
    spaced = " ".join(typed.replace("_", " ").split())
    bare = _without_end_punctuation(spaced)
    yield from (spaced, bare)
    first, _, rest = bare.partition(" ")
    markers = _MARKERS.get(lang[:3], ())
    if rest and fold(first, lang) in markers:
        yield rest
    elif markers and bare:
        yield f"{markers[0]} {bare}"


def find_headwords(network: Network, words: Sequence[str], lang: str) -> list[list[list[int]]]:
    """For each typed word, the dictionaries' words for each of its `spellings` that they have."""
    forms = [list(dict.fromkeys(filter(None, spellings(word, lang)))) for word in words]
    found = iter(network.find(lang, [form for own in forms for form in own]))
    return [[numbers for numbers in (next(found) for _ in own) if numbers] for own in forms]


def find_lemmas(network: Network, words: Sequence[str], lang: str) -> list[int | None]:
    """For each typed word, the headword that it seems to be an inflected form of."""
    forms = [fold(_without_end_punctuation(word.strip()), lang) for word in words]
    stem = stemmer(lang[:3])
    options = [_same_stem(network, form, lang, stem) if stem else _beginnings(network, form, lang) for form in forms]
    degrees = iter(network.degrees(np.array([word for own in options for word in own], np.int64)).tolist())
    # Of the forms of a word, its lemma is the one that most entries have.
    return [max((next(degrees), -word, word) for word in own)[2] if own else None for own in options]


def has_stemmer(lang: str) -> bool:
    """Without one, a lemma is only a guess from the beginning of the word."""
    return lang[:3] in _STEMMERS


def _same_stem(network: Network, form: str, lang: str, stem: Callable[[str], str]) -> list[int]:
    root = stem(form)
    if " " in form or len(root) < _SHORTEST_STEM:
        return []
    near = network.starting_with(lang, root, _NEAR_WORDS)
    if root.endswith("i"):  # as "cities" gives "citi"
        near += network.starting_with(lang, f"{root[:-1]}y", 1)
    texts = map(folding(lang), network.texts(near))
    return [
        word
        for word, text in zip(near, texts, strict=True)
        if len(text) <= len(form) + 2 and " " not in text and stem(text) == root and _letters(text) != _letters(form)
    ]


def _letters(word: str) -> str:
    """Without accents. Stemmers drop them, but papá is no form of papa."""
    return "".join(sign for sign in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(sign))


def _beginnings(network: Network, form: str, lang: str) -> list[int]:
    """The longest headword that the form is, with a short ending added."""
    shortest = max(len(form) - _LONGEST_ENDING, 2 * len(form) // 3, _SHORTEST_STEM + 1)
    found = network.find(
        lang, [form[:length] for length in range(len(form) - 1, shortest - 1, -1) if form[length:].isalpha()]
    )
    return next(filter(None, found), []) if " " not in form else []


@cache
def stemmer(lang: str) -> Callable[[str], str] | None:
    if lang not in _STEMMERS:
        return None
    from Stemmer import Stemmer

    stemmer = Stemmer(_STEMMERS[lang])
    return lambda word: stemmer.stemWord(word) if word.isprintable() else word


def _without_end_punctuation(text: str) -> str:
    """Hyphens and apostrophes stay, since they are part of words such as -kubwa and po'."""
    marks = [mark for mark in {*text[:3], *text[-3:]} if unicodedata.category(mark)[0] == "P" and mark not in "-'’"]
    return text.strip("".join(marks) + " ") if marks else text
