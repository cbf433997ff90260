"""The verdict on a model: which of its languages share a space. Only between those does it predict."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from udict.base.languages import LanguagePair

LEAST_SHARE = 0.1  # of held-out words with a translation among their best few, beyond what chance gives
FEWEST_WORDS = 8  # to judge a language pair by


@dataclass(frozen=True)
class Verdict:
    groups: Sequence[Sequence[str]] = ()  # of languages that have aligned with each other, the main one first
    reasons: Mapping[str, str] = field(default_factory=dict)  # for each language outside the main group
    unchecked: Sequence[str] = ()  # languages with too few pairs to tell, which have the benefit of the doubt

    @property
    def unaligned(self) -> list[str]:
        return list(self.reasons)

    def refusal(self, source: str, target: str) -> str | None:
        """Why the shared space says nothing in this direction, if it does not."""
        if not self.reasons or any(source in group and target in group for group in self.groups):
            return None
        return self.reasons.get(source) or self.reasons.get(target)


def grouped(languages: Sequence[str], links: Iterable[Sequence[str]], trust: Callable[[str], Any]) -> list[list[str]]:
    """The languages that chains of `links` join. The largest group is first; of equals, the one with most `trust`."""
    group_of = {lang: [lang] for lang in languages}
    for link in links:
        members = {member for lang in link for member in group_of[lang]}
        group = [lang for lang in languages if lang in members]
        group_of |= dict.fromkeys(group, group)
    distinct = [group for lang, group in group_of.items() if group[0] == lang]
    return sorted(distinct, key=lambda group: (len(group), max(map(trust, group))), reverse=True)


def from_first_format(languages: Sequence[str], named: Sequence[str], p10: Mapping[str, float]) -> Verdict:
    """Model format 1 has `named` the partners of a failed language too, so its scores decide who is to blame."""
    if not named:
        return Verdict()
    sound = [lang for lang in languages if lang not in named]
    passed: list[LanguagePair] = [
        (a, b)
        for a in languages
        for b in languages
        if all(p10.get(key, 0) >= 2 * LEAST_SHARE for key in (f"{a}-{b}", f"{b}-{a}"))
    ]
    groups = grouped(languages, [sound, *passed], lambda lang: (lang in sound, lang == "eng"))
    advice = "its check failed when the run was trained; check its vectors and its dictionary, and train again"
    return Verdict(groups, {lang: f"{lang} has not aligned: {advice}" for group in groups[1:] for lang in group})
