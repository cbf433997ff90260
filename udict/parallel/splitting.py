"""Splitting a sentence into words, by the classes of characters that Unicode's word rules (UAX 29) use."""

from collections.abc import Iterable

import regex

# Ideographs and the letters of Thai and its neighbours join up too, since such a text comes segmented.
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{WB=Extend}\p{WB=ZWJ}\p{WB=Format}]*+"
_APOSTROPHE = "['’‘]"
_JOINER = rf"{_APOSTROPHE}++|[·׳״་]|(?<=\d)[\p{{WB=MidNum}}\p{{WB=MidNumLet}}](?=\d)"
_WORD = regex.compile(rf"(?:{_APOSTROPHE}(?=\p{{Ll}}))?{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*+['’]?")
_QUOTATION = regex.compile(r"(?<![\w'’])['‘]([\w¿¡].{0,1000}?)['’](?!\w)")
# What a web page or a terminal leaves in a text: tags, entities and colour codes.
_MARKUP = regex.compile(r'</?[a-z]+\d?(?: [a-z-]+="[^"<>]*")* ?/?>|&(?:[a-z]+|#\d+);|\x1b\[[\d;]*m')
# Longer than words are: five ideographs or eight kana, or so many letters of Thai, Lao, Khmer or Burmese.
_SPACELESS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]")
_RUN = regex.compile(r"\p{Han}{5}|[\p{Han}\p{Hiragana}\p{Katakana}]{8}|\p{Line_Break=Complex_Context}{16}")
_MOST_IN_RUNS = 0.3  # of the letters of a segmented text


def split_words(sentence: str) -> list[str]:
    """An apostrophe is a letter, as in k'iche' and 'ina, unless two of them enclose a quotation."""
    return _WORD.findall(_cleared(sentence))


def word_spans(sentence: str) -> list[tuple[int, int]]:
    """Where each of the `split_words` starts and ends."""
    return [found.span() for found in _WORD.finditer(_cleared(sentence))]


def unsegmented_run(words: Iterable[tuple[str, int]]) -> str | None:
    """Given words with their counts: if much of the text is runs of a script without spaces, the first such run."""
    letters = 0
    letters_in_runs = 0
    first = None
    for word, count in words:
        letters += count * len(word)
        if _SPACELESS.search(word) and _RUN.search(word):
            letters_in_runs += count * len(word)
            first = first or word
    return first if letters_in_runs > _MOST_IN_RUNS * letters else None


def _cleared(sentence: str) -> str:
    """With spaces for markup and for single quotes, so that each word keeps its place."""
    if "<" in sentence or "&" in sentence or "\x1b" in sentence:
        sentence = _MARKUP.sub(lambda found: " " * len(found[0]), sentence)
    return _QUOTATION.sub(r" \1 ", sentence) if "'" in sentence or "‘" in sentence else sentence
