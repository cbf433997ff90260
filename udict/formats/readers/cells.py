"""A cell as a lexicographer writes it: one or more words, with notes in brackets, and perhaps some markup."""

import html
import re
from typing import NamedTuple

_TAGS = "a|b|big|div|em|font|i|img|li|ol|p|s|small|span|strong|sub|sup|u|ul"
_BREAK = re.compile(r"<(?:br|/div|/li|/p)\s*/?>|<(?:div|li)(?:\s[^<>]*)?>", re.IGNORECASE)
_MARKUP = re.compile(rf"</?(?:{_TAGS})(?:\s[^<>]*)?>|\[sound:[^\[\]]*\]", re.IGNORECASE)
_CLOZE = re.compile(r"\{\{c[0-9]+::([^{}:]*)(?:::[^{}]*)?\}\}")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_ENTITY = re.compile(r"&#?\w{2,10};")
# Round and square brackets that touch a word are part of it, as in colo(u)r.
_NOTE = re.compile(
    r"\{([^{}]*)\}|(?<![^\s,;/|])(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\]|(?<=\s)<([^<>]*)>)(?![^\s,;/|.])"
)
_DIVIDER = re.compile(r"[\n；؛]|[;|/](?=\s)|(?<=\s)[;|/]|[;|]$|(?<![0-9])[;|](?=[-']?[^\W\d])")
_SENSE_NUMBER = re.compile(r"(?:^|\s)[1-9][.)]\s")
_COMMA = re.compile(r"(?<![0-9])[,，、،]|[,，、،](?![0-9])")
_WORDS_AND_SLASHES = re.compile(r"[^\s/0-9]{3,}(?:/[^\s/0-9]{3,})+")
_SENTENCE_WORDS = 4
# In RE2's syntax: the cells that `read_cell` may change, and those that `at_commas` and `at_slashes` may divide.
WRITTEN_UP = r"[;|\t\n；؛(\[{<&\x{a0}]|\s/|/\s|^1[.)]\s|\s\s|\*\*"
WITH_COMMAS = "[,，、،]"
WITH_SLASHES = "/"


class Cell(NamedTuple):
    words: list[str]
    notes: list[str]


def read_cell(text: str) -> Cell:
    """Commas and bare slashes are left to the caller, since only the rest of a file tells what they mean."""
    if "<" in text or "[sound:" in text or "{{" in text or "&" in text or "**" in text:
        text = _BOLD.sub(r"\1", text)
        text = _MARKUP.sub("", _BREAK.sub("\n", _CLOZE.sub(r"\1", text)))
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    notes = [" ".join("".join(found).split()) for found in _NOTE.findall(text)]
    bare = _NOTE.sub(" ", text) if notes else text
    if not any(map(str.isalnum, bare)):  # such as "(none)" or ";"
        return Cell(_tidy(text.split("\n")), [])
    if bare.lstrip().startswith(("1. ", "1) ")) and len(_SENSE_NUMBER.findall(bare)) > 1:
        bare = _SENSE_NUMBER.sub("\n", bare)
    pieces = _DIVIDER.split(bare)
    if _is_sentence(bare) or any(piece.count("(") != piece.count(")") for piece in pieces):
        pieces = bare.split("\n")
    return Cell(_tidy([piece.strip().strip(",，") for piece in pieces]), list(filter(None, notes)))


def at_commas(word: str) -> list[str]:
    return [word] if _is_sentence(word) or word.endswith(("!", "?")) else _tidy(_COMMA.split(word)) or [word]


def at_slashes(word: str) -> list[str]:
    """km/h and TCP/IP stay whole."""
    return word.split("/") if _WORDS_AND_SLASHES.fullmatch(word) and not word.isupper() else [word]


def _is_sentence(text: str) -> bool:
    return text.rstrip().endswith((".", "!", "?", "。")) and text.count(" ") >= _SENTENCE_WORDS


def _tidy(pieces: list[str]) -> list[str]:
    return list(dict.fromkeys(word for piece in pieces if (word := " ".join(piece.split()))))
