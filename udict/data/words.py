"""The one rule for whether two spellings are one word. Training, lookup and evaluation all go by it.

The exact form always wins. Only where that is absent does a word stand for another that folds like it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from unicodedata import normalize

_FOLDED_AT_ONCE = 256
_APOSTROPHES = "’‘ʼʻʹ`´ꞌ"
_INTERCHANGEABLE = re.compile(f"[_{_APOSTROPHES}]")
_DOTLESS_I = frozenset({"azj", "crh", "gag", "kiu", "tur"})
# Of the sign just matched; ё and ї are decomposed. With the sign first, the search skips quickly over other text.
_AFTER_CYRILLIC_VOWEL = "(?i:(?<=[аеиоуыэюяієъ].)|(?<=[еі]\u0308.))"
# The marks that a language's dictionaries and primers write, and its books leave out. The same marks are letters in
# other languages: Yiddish tells אַ from אָ, Bulgarian ѝ from и, and Wolof in Arabic letters needs its vowels.
_OPTIONAL_MARKS = {
    "bel rus rue ukr": f"[\u0300\u0301]{_AFTER_CYRILLIC_VOWEL}",
    "bul mkd": f"\u0301{_AFTER_CYRILLIC_VOWEL}",
    "acm aeb afb ajp apc arb arq ary arz pes prs urd": "[\u0640\u064b-\u0652\u0670]",
    "hbo heb": "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]",
}
_MARKS_BY_LANGUAGE = {lang: re.compile(marks) for codes, marks in _OPTIONAL_MARKS.items() for lang in codes.split()}

Folding = Callable[[str], str]


def fold(word: str, lang: str) -> str:
    """The form in which spellings are equal that differ only by letter case or by what `plain_form` evens out."""
    return folding(lang)(word)


def folding(lang: str) -> Folding:
    """`fold` for many words of one language. Languages with the same rules get the same function."""
    return _folding(lang[:3] in _DOTLESS_I, _MARKS_BY_LANGUAGE.get(lang[:3]))


def changed_by_folding(words: Sequence[str], lang: str) -> Iterator[tuple[int, str]]:
    """The place and the `fold` of each word that differs from it. No word may hold a line feed.

    Words are folded as one text, which takes far less time, and in most vocabularies few of these texts change.
    """
    folded = folding(lang)
    for start in range(0, len(words), _FOLDED_AT_ONCE):
        some = words[start : start + _FOLDED_AT_ONCE]
        text = "\n".join(some)
        if (forms := folded(text)) != text:
            for place, (word, form) in enumerate(zip(some, forms.split("\n"), strict=True), start):
                if form != word and (form := form or folded(word)) != word:  # nothing but optional marks stays
                    yield place, form


def plain_form(word: str, lang: str) -> str:
    """With composed accents, no optional marks, a straight apostrophe, and a space for `_`. Letter case stays."""
    return _plain(word, _MARKS_BY_LANGUAGE.get(lang[:3]))


def lower_case(word: str, lang: str) -> str:
    return normalize("NFC", _lower(word, lang[:3] in _DOTLESS_I))


@cache
def _folding(has_dotless_i: bool, marks: re.Pattern[str] | None) -> Folding:
    def folded(word: str) -> str:
        if word.isascii() and word.isalpha() and not has_dotless_i:
            return word.lower()
        return _plain(_lower(word, has_dotless_i), marks)

    return folded


def _lower(word: str, has_dotless_i: bool) -> str:
    if has_dotless_i:
        word = normalize("NFC", word).replace("I", "ı")
    return word.lower().replace("i\u0307", "i")  # which is what `lower` makes of İ


def _plain(word: str, marks: re.Pattern[str] | None) -> str:
    if marks:
        unmarked, count = marks.subn("", normalize("NFD", word))
        word = unmarked if count and unmarked else word  # what is composed already is not composed again
    return normalize("NFC", _INTERCHANGEABLE.sub(_usual_sign, word))


def _usual_sign(found: re.Match[str]) -> str:
    return " " if found[0] == "_" else "'"
