"""What the dictionaries list for a word, sense by sense."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.verdicts import ACCEPTED
from udict.data.words import lower_case, plain_form
from udict.graph.headwords import find_headwords, find_lemmas, has_stemmer
from udict.graph.network import Network, Sense

_LEMMA_LEAD = 4  # a headword is taken for a form of another only if that has so many times its meanings


class Attested(NamedTuple):
    word: str
    score: float  # PanLex's: each source group's best quality, summed
    sources: list[str]
    senses: tuple[Sense, ...] = ()  # those that it translates, the best attested first

    @property
    def is_accepted(self) -> bool:
        """Whether a person has."""
        return ACCEPTED in self.sources


class Listing(NamedTuple):
    """The entry for a typed word."""

    headword: str
    translations: list[Attested]
    is_lemma: bool = False  # whether the typed word is an inflected form of the headword


class _Link(NamedTuple):
    translation: str
    meaning: int
    witness: int
    quality: float
    size: int  # the words of the meaning, in all languages


def look_up(network: Network, words: Sequence[str], link: LanguagePair) -> list[Listing | None]:
    """The entry of each word as it is written, or as a dictionary would write it, or else of its lemma."""
    headwords = find_headwords(network, words, link[0])
    links = _links(network, [word for spellings in headwords for own in spellings for word in own], link)
    texts = dict(zip(links, network.texts(list(links)), strict=True))

    def listing(typed: str, spellings: list[list[int]]) -> Listing | None:
        for own in spellings:
            if listed := [word for word in own if word in links]:
                word = min(listed, key=lambda word: _distance(typed, texts[word], link[0]))
                others = (found for other in listed if other != word for found in links[other])
                accepted = [found for found in others if network.label(found.meaning) == ACCEPTED]
                return Listing(texts[word], _translations(network, links[word] + accepted, link))
        return None

    listings = list(map(listing, words, headwords))
    lacking = [place for place, found in enumerate(listings) if found is None] if has_stemmer(link[0]) else []
    lemmas = find_lemmas(network, [words[place] for place in lacking], link[0])
    lemma_links = _links(network, [lemma for lemma in lemmas if lemma is not None], link)
    for place, lemma in zip(lacking, lemmas, strict=True):
        if lemma is not None and lemma in lemma_links and _is_mere_form(network, headwords[place], lemma):
            listings[place] = Listing(network.texts([lemma])[0], _translations(network, lemma_links[lemma], link), True)
    return listings


def _links(network: Network, headwords: Sequence[int], direction: LanguagePair) -> dict[int, list[_Link]]:
    """By headword. A pair that scores 0 or less, or is rejected, is not attested."""
    words = np.unique(np.array(headwords, np.int64))
    owners, meanings = network.meanings(words)
    places, translations = network.members(meanings, direction[1])
    meanings = meanings[places]
    columns = (meanings, network.witnesses(meanings), network.qualities(meanings), network.sizes(meanings))
    rows = zip(network.texts(translations), *(column.tolist() for column in columns), strict=True)
    links = defaultdict(list)
    rejects = network.verdicts.has_rejections(direction)
    for word, link in zip(words[owners[places]].tolist(), map(_Link._make, rows), strict=True):
        is_rejected = rejects and network.verdicts.rejects(network.texts([word])[0], link.translation, direction)
        if link.quality > 0 and not is_rejected:
            links[word].append(link)
    return dict(links)


def _distance(typed: str, headword: str, lang: str) -> tuple[bool, ...]:
    """Nearest is the spelling as typed, then one in its letter case, one with its marks, and one in lower case."""
    in_other_case = plain_form(headword, lang) not in plain_form(typed, lang)
    has_other_marks = lower_case(headword, lang) not in lower_case(typed, lang)
    return headword != typed, in_other_case, has_other_marks, not headword.islower()


def _is_mere_form(network: Network, spellings: list[list[int]], lemma: int) -> bool:
    *own, of_lemma = network.degrees(np.array([*(word for words in spellings for word in words), lemma]))
    return _LEMMA_LEAD * sum(own) <= of_lemma


def _translations(network: Network, links: Sequence[_Link], link: LanguagePair) -> list[Attested]:
    qualities: dict[str, dict[int, float]] = defaultdict(dict)  # by translation and witness
    labels: dict[str, set[str]] = defaultdict(set)
    for found in links:
        best = qualities[found.translation]
        best[found.witness] = max(found.quality, best.get(found.witness, 0))
        labels[found.translation].add(network.label(found.meaning))
    senses = _senses(network, links, link)
    return [
        Attested(word, sum(groups.values()), sorted(labels[word]), tuple(senses.get(word, ())))
        for word, groups in sorted(qualities.items())
    ]


def _senses(network: Network, links: Sequence[_Link], link: LanguagePair) -> dict[str, list[Sense]]:
    """By translation. Sources that describe a meaning alike, or give it the same words, mean one sense.

    A bare pair says nothing about senses: a list gives two synonyms just as it gives two meanings.
    """
    members: dict[int, list[_Link]] = defaultdict(list)
    for found in links:
        if network.has_glosses or found.size > 2:
            members[found.meaning].append(found)
    described: dict[Sense, set[str]] = {}
    bare = []
    for meaning in sorted(members, key=lambda meaning: (-members[meaning][0].quality, meaning)):
        words = {found.translation for found in members[meaning]}
        if sense := network.sense(meaning, link):
            described.setdefault(sense, set()).update(words)
        elif members[meaning][0].size > 2:
            bare.append(words)
    groups = list(described.items())
    for words in bare:
        # Each source has its own meanings, so those that mostly agree are joined.
        same = next((known for _, known in groups if 2 * len(known & words) >= min(len(known), len(words))), None)
        if same is None:
            groups.append((Sense(), words))
        else:
            same |= words
    senses = defaultdict(list)
    for number, (sense, words) in enumerate(groups if len(groups) > 1 or described else (), 1):
        for word in words:
            senses[word].append(sense._replace(number=number))
    return senses
