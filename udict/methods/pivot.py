"""Methods that map one language into another's space, which stays as it is."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair, language
from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Maps, Method, Solution, between


@dataclass(frozen=True)
class Pivoted(Method):
    """Each language is mapped to the pivot; one with no dictionary to it goes through a language that has."""

    pivot: str = setting("", "the language whose space is shared; by default the second of two, or the best connected")

    def check(self, languages: list[str]) -> None:
        if self.pivot and language(self.pivot, languages) not in languages:
            raise UdictError(f"The pivot {self.pivot} is not among the languages {', '.join(languages)}.")

    def refuse_pivot(self, case: str) -> None:
        if self.pivot:
            raise UdictError(f"{case} moves both languages, so it has no pivot; leave that setting out.")

    def routes(self, job: Job) -> list[LanguagePair]:
        """(language, language nearer the pivot), nearest first."""
        languages = list(job.spaces)
        reached = [self._pivot_of(job)]
        routes = []
        for nearer in reached:
            for lang in languages:
                if lang not in reached and {(lang, nearer), (nearer, lang)} & job.pairs.keys():
                    routes.append((lang, nearer))
                    reached.append(lang)
        return routes

    def _pivot_of(self, job: Job) -> str:
        languages = list(job.spaces)
        if self.pivot:
            return language(self.pivot, languages)
        if len(languages) == 2:
            return languages[1]
        return max(languages, key=lambda lang: sum(lang in link for link in job.pairs))

    def chained(self, job: Job, hops: Maps) -> Maps:
        """The maps into the pivot's space, given each language's map to the next on its route."""
        routes = self.routes(job)
        maps: Maps = {routes[0][1]: np.eye(job.spaces[routes[0][1]].width)}
        for lang, nearer in routes:
            maps[lang] = hops[lang] @ maps[nearer]
        return {lang: maps[lang] for lang in job.spaces}


@dataclass(frozen=True)
class Bilingual(Pivoted):
    """A method that is written for two languages, and serves any number through the pivot."""

    @abstractmethod
    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        """The host matrix (source width, target width). `pairs.first` are rows of the source."""

    def fit(self, job: Job) -> Solution:
        hops = {lang: self.align(job, lang, to, between(job.pairs, lang, to)) for lang, to in self.routes(job)}
        return Solution(self.chained(job, hops))


def check_two(languages: list[str], reason: str) -> None:
    if len(languages) > 2:
        raise UdictError(f"{reason}, so no third language fits in that space; train two languages, or use spectral.")
