"""StarDict, which e-readers, GoldenDict and sdcv open: an .ifo file, with an .idx and a .dict beside it."""

import struct
from collections.abc import Iterator
from pathlib import Path

from udict.base.errors import UdictError
from udict.base.files import is_stream, new_file
from udict.formats.publishing.book import PREDICTED, Article, Book, Equivalent, writable

_LONGEST_HEADWORD = 255  # bytes


def write_stardict(path: Path, book: Book) -> None:
    if is_stream(path):
        raise UdictError("StarDict has three files, so give a name such as words.ifo.")
    keyed = [(_key(article.headword), article) for article in book.articles]
    keyed.sort(key=lambda entry: (entry[0].lower(), entry[0]))  # as its readers search: by ASCII's lower case first
    index = bytearray()
    # No file is replaced before all three are written.
    with (
        new_file(path) as info,
        new_file(path.with_suffix(".idx")) as keys,
        new_file(path.with_suffix(".dict")) as texts,
    ):
        offset = 0
        for key, article in keyed:
            text = writable("\n".join(_lines(article))).encode()
            index += key + b"\0" + struct.pack(">II", offset, len(text))
            offset += texts.write(text)
        keys.write(index)
        facts = {
            "version": "3.0.0",
            "bookname": book.title,
            "wordcount": len(keyed),
            "idxfilesize": len(index),
            "sametypesequence": "m",  # plain text, so that no word is taken for markup
            "description": " ".join(writable(book.acknowledgement).split()),
        }
        info.write(
            "".join(["StarDict's dict ifo file\n", *(f"{key}={fact}\n" for key, fact in facts.items())]).encode()
        )


def _key(headword: str) -> bytes:
    return writable(headword).encode()[:_LONGEST_HEADWORD].decode(errors="ignore").encode()


def _lines(article: Article) -> Iterator[str]:
    is_numbered = sum(not sense.is_predicted for sense in article.senses) > 1
    for number, sense in enumerate(article.senses, 1):
        opening = f"{PREDICTED}:" if sense.is_predicted else f"{number}." * is_numbered
        words = ", ".join(map(_shown, sense.equivalents))
        yield " ".join(
            filter(None, (opening, sense.part and f"({sense.part})", words, sense.gloss and f"– {sense.gloss}"))
        )
    if article.example:
        yield f"{article.example.sentence} = {article.example.translation}"


def _shown(word: Equivalent) -> str:
    return f"{word.word} ({word.confidence:.0%})" if word.confidence else word.word
