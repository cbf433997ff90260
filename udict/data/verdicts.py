"""Which pairs people have accepted, and which they have rejected."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from udict.base.languages import LanguagePair, own_name
from udict.data.words import fold

ACCEPTED = "(accepted)"  # the dictionary, and the source, that the accepted pairs appear as
Word = tuple[str, str]  # language, text
_Index = dict[LanguagePair, dict[str, list[tuple[str, str]]]]  # by direction and folded word, the pairs as typed


class Verdicts:
    """A verdict holds in both directions. A rejection holds for every spelling, but for one that is accepted."""

    def __init__(self, judged: Iterable[tuple[Word, Word, bool]] = ()) -> None:
        self.accepted: list[tuple[Word, Word]] = []
        self.rejected: list[tuple[Word, Word]] = []
        for (first_lang, first), (second_lang, second), is_accepted in judged:
            pair = (own_name(first_lang), first), (own_name(second_lang), second)
            (self.accepted if is_accepted else self.rejected).append(pair)

    def accepted_for(self, word: str, link: LanguagePair) -> list[str]:
        """The translations of any spelling of a word, as they were typed."""
        return [other for _, other in _of_link(self._accepted, link).get(fold(word, link[0]), ())]

    def rejected_for(self, word: str, link: LanguagePair) -> list[str]:
        return [other for _, other in _of_link(self._rejected, link).get(fold(word, link[0]), ())]

    def has_rejections(self, link: LanguagePair) -> bool:
        return bool(_of_link(self._rejected, link))

    def rejects(self, word: str, translation: str, link: LanguagePair) -> bool:
        rejected = [fold(other, link[1]) for other in self.rejected_for(word, link)]
        if not rejected or fold(translation, link[1]) not in rejected:
            return False
        return (word, translation) not in _of_link(self._accepted, link).get(fold(word, link[0]), ())

    @cached_property
    def _accepted(self) -> _Index:
        return _indexed(self.accepted)

    @cached_property
    def _rejected(self) -> _Index:
        return _indexed(self.rejected)


NO_VERDICTS = Verdicts()


def both_ways(pairs: Iterable[tuple[Word, Word]]) -> Iterator[tuple[Word, Word]]:
    for first, second in pairs:
        yield first, second
        yield second, first


def _indexed(pairs: Iterable[tuple[Word, Word]]) -> _Index:
    index: _Index = defaultdict(lambda: defaultdict(list))
    for (source, word), (target, translation) in both_ways(pairs):
        index[source, target][fold(word, source)].append((word, translation))
    return {link: dict(own) for link, own in index.items()}


def _of_link(index: _Index, link: LanguagePair) -> Mapping[str, list[tuple[str, str]]]:
    return index.get((own_name(link[0]), own_name(link[1])), {}) if index else {}
