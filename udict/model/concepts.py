"""Concepts: words of several languages that translate each other, as in MultiCluster (Ammar et al. 2016).

Plain connected components would chain through ambiguous words into one giant. So each concept grows from one link,
and takes in only words that agree with what it has. A word with several meanings is in several concepts.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from udict.base.languages import LanguagePair
from udict.data.verdicts import NO_VERDICTS, Verdicts
from udict.model.entries import CONCEPT_WORDS, NO_GUESSES, Choice, Entry, Guesser, entries
from udict.model.model import Model

Word = tuple[str, str]  # language, text
_EVERY_LINK_UP_TO = 6  # languages
_KINDS = ("attested", "two-hop", "predicted")  # the most trusted first


@dataclass(frozen=True)
class Cell:
    word: str
    kind: str  # of its best link to another word of the concept
    confidence: float | None  # of that link, if it is a prediction


@dataclass(frozen=True)
class Concept:
    cells: Mapping[str, Cell]  # by language
    is_attested: bool  # whether a dictionary joins every two of its words


def is_predicted(link: LanguagePair, languages: Sequence[str]) -> bool:
    """Whether concepts take predictions between two of the `languages`.

    Of many, a language has them only with the first and with its neighbours in the list, so the time grows linearly.
    """
    first, second = sorted(map(languages.index, link))
    return len(languages) <= _EVERY_LINK_UP_TO or first == 0 or second == first + 1


def concepts(links: Mapping[LanguagePair, Iterable[Entry]], verdicts: Verdicts = NO_VERDICTS) -> list[Concept]:
    """The best attested first. None has a rejected pair."""
    web = _Web(links, verdicts)
    found = []
    placed: set[Word] = set()
    joined: set[frozenset[Word]] = set()
    for first, second in web.strongest_first():
        is_guess = web.entry(first, second).kind == "predicted"
        if frozenset((first, second)) in joined or (is_guess and placed & {first, second}):
            continue
        members = web.grown([first, second])
        placed.update(members)
        joined.update(map(frozenset, combinations(members, 2)))
        found.append(web.concept(members))
    return found


def clusters_seen(model: Model) -> list[dict[str, str]]:
    """The concepts of a model's own training pairs and predictions, each word only in its first.

    No dictionary is read, so no test pair is among them.
    """
    links = {}
    for link in combinations(model.languages, 2):
        words, translations = (model.vectors[lang].words for lang in link)
        known = defaultdict(list)
        for first, second in model.seen.between(*link).tolist():
            known[words[first]].append(Entry(words[first], translations[second], "attested", None, None))
        guesser = Guesser.of(model) if is_predicted(link, model.languages) else NO_GUESSES
        links[link] = entries(guesser, link, words[:CONCEPT_WORDS], known, Choice(mutual=True))
    clusters = []
    taken: set[Word] = set()
    for concept in concepts(links):
        free = {lang: cell.word for lang, cell in concept.cells.items() if (lang, cell.word) not in taken}
        if len(free) > 1:
            clusters.append(free)
            taken.update(free.items())
    return clusters


class _Web:
    def __init__(self, links: Mapping[LanguagePair, Iterable[Entry]], verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._languages = list(dict.fromkeys(lang for link in links for lang in link))
        self._links: list[tuple[Word, Word]] = []
        self._near: dict[Word, dict[str, dict[str, Entry]]] = defaultdict(lambda: defaultdict(dict))
        for (a, b), found in links.items():
            for entry in found:
                self._links.append(((a, entry.word), (b, entry.translation)))
                self._near[a, entry.word][b][entry.translation] = entry
                self._near[b, entry.translation][a][entry.word] = entry

    def entry(self, first: Word, second: Word) -> Entry:
        return self._near[first][second[0]][second[1]]

    def strongest_first(self) -> list[tuple[Word, Word]]:
        return sorted(self._links, key=lambda link: (_weakness(self.entry(*link)), link))

    def grown(self, members: list[Word]) -> list[Word]:
        for lang in self._languages:
            if lang not in dict(members) and (text := self._newcomer(members, lang)) is not None:
                members.append((lang, text))
        return members

    def concept(self, members: Sequence[Word]) -> Concept:
        cells = {}
        for word in members:
            best = min(self._links_between(word, members), key=_weakness)
            cells[word[0]] = Cell(word[1], best.kind, best.confidence if best.kind == "predicted" else None)
        attested = sum(entry.kind == "attested" for word in members for entry in self._links_between(word, members))
        return Concept(cells, attested == len(members) * (len(members) - 1))

    def _newcomer(self, members: Sequence[Word], lang: str) -> str | None:
        """The word that most members lead to. A single one is enough only if it has no other meaning to confuse."""
        backers = defaultdict(list)
        for member in members:
            for text in self._near[member].get(lang, ()):
                backers[text].append(member)
        fitting = [text for text, own in backers.items() if len(own) > 1 or self._is_plain(own[0], members)]
        if self._verdicts.rejected:
            rejects = self._verdicts.rejects
            fitting = [text for text in fitting if not any(rejects(own, text, (code, lang)) for code, own in members)]

        def order(text: str) -> tuple[object, ...]:
            return -len(backers[text]), min(map(_weakness, self._links_between((lang, text), members))), text

        return min(fitting, key=order, default=None)

    def _is_plain(self, word: Word, members: Sequence[Word]) -> bool:
        """Whether it has at most one listed translation in each language of the concept."""
        translations = (self._near[word].get(lang, {}).values() for lang, _ in members)
        return all(sum(entry.kind != "predicted" for entry in own) <= 1 for own in translations)

    def _links_between(self, word: Word, members: Sequence[Word]) -> list[Entry]:
        near = self._near[word]
        return [near[lang][text] for lang, text in members if text in near.get(lang, ())]


def _weakness(entry: Entry) -> tuple[int, float, float]:
    return _KINDS.index(entry.kind), -(entry.confidence or 0), -(entry.score or 0)
