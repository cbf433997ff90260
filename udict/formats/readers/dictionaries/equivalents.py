"""Telling the translations in a definition from its prose."""

import re

from udict.formats.readers.cells import at_commas, read_cell

_MOST_WORDS = 3
_ARTICLES = ("a ", "an ", "the ", "any ")
_PROSE = re.compile(
    r'[:"“”=()\[\]…]|\.\.\.|\b(etc|e\.g|i\.e)\b|^(or|and|especially|used|also) '
    r"|^(synonym|abbreviation|initialism|clipping|diminutive|ellipsis|plural|form) of "
)


def equivalents(definition: str, lang: str, *, is_name: bool = False) -> list[str]:
    """`to live; to be alive` has two, and `a small, furry animal` none."""
    if definition.isalpha():
        return [definition]
    if definition.endswith(".") and len(definition) > 4:  # written as a sentence
        keeps_capital = is_name or lang == "deu" or (not definition[1:2].islower() and definition[1:2] != " ")
        definition = definition[:-1] if keeps_capital else definition[0].lower() + definition[1:-1]
    found = []
    for clause in read_cell(definition).words:
        pieces = at_commas(clause)
        if _describes(pieces, lang, is_name=is_name):
            continue
        for piece in pieces:
            word = _bare(piece, lang)
            if word.count(" ") >= _MOST_WORDS or _PROSE.search(word):
                break  # the rest of the clause goes on with the prose
            found.append(word)
    return found


def _describes(pieces: list[str], lang: str, *, is_name: bool) -> bool:
    """Whether an English clause says what kind of thing a word means, as `a male given name` does."""
    with_article = [piece.lower().startswith(_ARTICLES) for piece in pieces]
    return lang == "eng" and with_article[0] and (is_name or not all(with_article) or pieces[0].count(" ") > 1)


def _bare(piece: str, lang: str) -> str:
    first, _, rest = piece.partition(" ")
    return rest if rest and lang == "eng" and first.lower() in ("to", "a", "an", "the") else piece
