"""Choosing among the language pairs, whose number grows with the square of the languages."""

from collections import Counter
from itertools import combinations

from udict.base.languages import LanguagePair
from udict.data.pairs import NO_PAIRS
from udict.methods.base import Job

ALL_LINKS_UP_TO = 6  # languages; past it, two more language pairs are worked on for each


def working_links(job: Job) -> list[LanguagePair]:
    """Every language pair or, with many languages, a connected choice of them."""
    budget = ALL_LINKS_UP_TO * (ALL_LINKS_UP_TO - 1) // 2 + 2 * max(len(job.spaces) - ALL_LINKS_UP_TO, 0)
    chosen = spanning_links(job)
    others = [link for link in _largest_first(job) if link not in chosen]
    while others and len(chosen) < budget:
        partners = Counter(lang for link in chosen for lang in link)
        chosen.append(min(others, key=lambda link: sum(partners[lang] for lang in link)))
        others.remove(chosen[-1])
    return [link for link in combinations(job.spaces, 2) if link in chosen]


def spanning_links(job: Job) -> list[LanguagePair]:
    """The fewest language pairs that connect the languages, of those with the largest dictionaries."""
    links = _largest_first(job)
    chosen = []
    reached = set(job.frozen) or {links[0][0]}
    while len(reached) < len(job.spaces):
        chosen.append(next(link for link in links if len(reached.intersection(link)) == 1))
        reached.update(chosen[-1])
    return chosen


def _largest_first(job: Job) -> list[LanguagePair]:
    links = (link for link in combinations(job.spaces, 2) if not job.frozen.keys() >= set(link))
    return sorted(links, key=lambda link: -len(job.pairs.get(link, NO_PAIRS)))
