"""The languages that a file's name tells."""

import re
from itertools import pairwise

from udict.base.languages import LanguagePair, named_language


def languages_in_name(name: str) -> LanguagePair | None:
    """From names such as fin-ita.tsv, en_wo.tsv, eng2fra.txt and English-Wolof.csv, where only one pair fits."""
    pairs = set()
    for part in name.lower().split(".")[:-1] or [name.lower()]:
        words = re.split(r"[-_ ]+(?:to[-_ ]+)?|(?<=[a-z])2(?=[a-z])", part)
        for first, second in pairwise(words):
            # Most short words are some language's code or name, so the two must be of one kind.
            are_names = min(len(first), len(second)) > 3
            if are_names or len(first) == len(second):
                pairs.add(tuple(named_language(word, major=are_names) for word in (first, second)))
    found = [(first, second) for first, second in pairs if first and second and first != second]
    return found[0] if len(found) == 1 else None
