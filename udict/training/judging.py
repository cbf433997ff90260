"""Judging whether each language has aligned, for any method, at no cost in training pairs.

The model itself is trained on every pair. Its method is tried again without some words, and judged on those.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from udict.base.languages import LanguagePair
from udict.base.progress import SILENT
from udict.data.seen import Directions, Seen
from udict.methods import held_out
from udict.methods.base import Job, Maps, Method, Solution
from udict.methods.published.unsupervised import LEAST_AGREEMENT, frequency_agreement
from udict.methods.spectral import Spectral
from udict.methods.validation import Validator
from udict.model.verdict import FEWEST_WORDS, LEAST_SHARE, Verdict, grouped

_ENOUGH_WORDS = 200
_CLEARLY = 2  # standard errors
_EVERY_LINK_UP_TO = 4  # languages; among more, a language pair is passed over once others have joined its two

Ranks = dict[LanguagePair, np.ndarray]  # by direction, of each judged word's answer


@dataclass(frozen=True)
class _Finding:
    """On one language pair."""

    failure: str | None = None
    checked: bool = True


def judge(
    method: Method, job: Job, solution: Solution, earlier: Verdict, doubts: Mapping[str, str]
) -> tuple[Verdict, Ranks]:
    """The verdict, and the ranks of those judged words that the maps had not seen.

    earlier: the verdict on the frozen languages. doubts: why a language's vectors look wrong.
    """
    trials = _Trials(job, solution.held_out or _on_validation(job, solution.maps))
    if not method.needs_pairs:
        findings = _by_frequency(job, solution.maps)
    elif method.is_slow:
        findings = _by_proxy(method, trials, solution.maps)
    else:
        findings = trials.run(method.trial).findings()
    return _verdict(job, findings, earlier, doubts), trials.ranks


class _Trials:
    """The evidence on each language pair, which grows by one fold of its words at a time until it is clear."""

    def __init__(self, job: Job, ranks: Ranks) -> None:
        self.job = job
        self.ranks = dict(ranks)
        self.links = sorted(job.pairs, key=lambda link: -len(job.pairs[link]))

    def run(self, fit: Callable[[Job], Maps]) -> "_Trials":
        for number in range(held_out.FOLDS):
            links = [link for link in self.links if self._is_open(link)]
            if not links:
                break
            training, answers = held_out.fold(self.job, number, links)
            if answers:
                trial = replace(
                    self.job, pairs=training, validation={}, reporter=SILENT, resume=None, on_checkpoint=lambda _: None
                )
                self.add(fit(trial), answers)
        return self

    def add(self, maps: Maps, answers: Directions) -> None:
        for link in self.links:
            if self._is_open(link):
                own = {way: answers[way] for way in (link, link[::-1]) if way in answers}
                for way, found in Validator(self.job, maps).rank(own).ranks.items():
                    self.ranks[way] = np.append(self.ranks.get(way, ()), found)

    def findings(self) -> dict[LanguagePair, _Finding]:
        return {link: self._finding(link) for link in self.links}

    def _is_open(self, link: LanguagePair) -> bool:
        if self._is_clear(link):
            return False
        if len(self.job.spaces) <= _EVERY_LINK_UP_TO:
            return True
        passed = [other for other in self.links if self._is_clear(other) and not self._finding(other).failure]
        return not any(set(link) <= set(group) for group in grouped(list(self.job.spaces), passed, bool))

    def _is_clear(self, link: LanguagePair) -> bool:
        words, share, needed = self._tally(link)
        error = np.sqrt(needed * (1 - needed) / max(words / 2, 1))  # a pair's two directions are hardly independent
        return words >= _ENOUGH_WORDS or (words >= FEWEST_WORDS and abs(share - needed) > _CLEARLY * error)

    def _finding(self, link: LanguagePair) -> _Finding:
        words, share, needed = self._tally(link)
        if words < FEWEST_WORDS:
            return _Finding(checked=False)
        if share >= needed:
            return _Finding()
        return _Finding(
            f"only {share:.0%} of {words:,} checked words have a translation among their best {self._depth(link)}; "
            "more pairs or better vectors would help, and so may mending rows that have slipped in its dictionary"
        )

    def _tally(self, link: LanguagePair) -> tuple[int, float, float]:
        """The words judged, the share of them that was answered, and the share that is needed."""
        ranks = np.concatenate([self.ranks.get(way, ()) for way in (link, link[::-1])])
        chance = self._depth(link) / self._vocabulary(link)
        needed = min(LEAST_SHARE + chance, 1)
        return len(ranks), float(np.sum(ranks <= self._depth(link))) / max(len(ranks), 1), needed

    def _depth(self, link: LanguagePair) -> int:
        """The best 10 count as an answer, or fewer where chance alone would often put it there."""
        return int(np.clip(self._vocabulary(link) // 100, 1, 10))

    def _vocabulary(self, link: LanguagePair) -> int:
        return min(len(self.job.spaces[lang]) for lang in link)


def _on_validation(job: Job, maps: Maps) -> Ranks:
    return dict(Validator(job, maps).rank(held_out.given_answers(job)).ranks)


def _by_proxy(method: Method, trials: _Trials, maps: Maps) -> dict[LanguagePair, _Finding]:
    """Spare a slow method a second training where two quick checks settle the matter.

    Maps that miss even their own training pairs have failed. Maps that find them pass, if the closed form shows that
    those pairs carry over to other words.
    """
    job = trials.job
    if trials.ranks:
        return trials.run(method.trial).findings()
    own = _Trials(job, {})
    own.add(maps, held_out.sample_of_training(job))
    findings = own.findings()
    if any(finding.failure for finding in findings.values()):
        proxy = _closed_form_findings(job)
        return {link: finding if finding.failure else proxy[link] for link, finding in findings.items()}
    findings = _closed_form_findings(job)
    if any(finding.failure for finding in findings.values()):  # the method may still succeed where that fails
        findings |= {link: found for link, found in trials.run(method.trial).findings().items() if found.checked}
    return findings


def _closed_form_findings(job: Job) -> dict[LanguagePair, _Finding]:
    afresh = replace(job, initial=None, seen=Seen())
    return _Trials(afresh, {}).run(Spectral().trial).findings()


def _by_frequency(job: Job, maps: Maps) -> dict[LanguagePair, _Finding]:
    hub, *others = job.spaces
    findings = {}
    for lang in others:
        sign = frequency_agreement(job, maps, (hub, lang))
        failure = (
            f"the frequencies of matched words agree by only {sign:.2f}, where {LEAST_AGREEMENT} or more is expected; "
            "a dictionary of 100 pairs is often enough"
        )
        findings[hub, lang] = _Finding(failure if sign < LEAST_AGREEMENT else None)
    return findings


def _verdict(
    job: Job, findings: Mapping[LanguagePair, _Finding], earlier: Verdict, doubts: Mapping[str, str]
) -> Verdict:
    def trust(lang: str) -> tuple[bool, bool, bool, int]:
        """Of two languages that fail together, the scores cannot say which is at fault."""
        return lang not in doubts, lang in job.frozen, lang == "eng", len(job.spaces[lang])

    passed = [link for link, finding in findings.items() if finding.checked and not finding.failure]
    failed = {lang for link, finding in findings.items() if finding.failure for lang in link}
    proven = {lang for link in passed for lang in link} | job.frozen.keys()
    # A few stray pairs must not vouch for a language whose real dictionary has failed.
    presumed = [link for link, found in findings.items() if not found.checked and not set(link) & (failed - proven)]
    sound = [link for link in [*passed, *presumed] if not doubts.keys() & set(link)]
    groups = grouped(list(job.spaces), [*(earlier.groups or [list(job.frozen)]), *sound], trust)

    reasons = {}
    for group in groups[1:]:
        failures = [found.failure for link, found in findings.items() if found.failure and set(link) & set(group)]
        for lang in group:
            cause = doubts.get(lang) or next(iter(failures), "it is linked only through a language that has not")
            reasons[lang] = earlier.reasons.get(lang) or f"{lang} has not aligned with {', '.join(groups[0])}: {cause}"
    unchecked = [lang for lang in groups[0] if lang not in proven | failed or lang in earlier.unchecked]
    return Verdict(groups, reasons, unchecked)
