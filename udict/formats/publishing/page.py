"""One web page that holds a whole dictionary, and searches it with no network."""

import unicodedata
from importlib.resources import files
from pathlib import Path

import orjson

from udict.base.files import new_file
from udict.formats.publishing.book import Article, Book, writable

PAGES = files("udict.formats") / "pages"


def write_page(path: Path, book: Book) -> None:
    from jinja2 import Environment

    articles = sorted(book.articles, key=lambda article: (search_key(article.headword), article.headword))
    # A line for each article, so that a search is one scan of one text, and opening the page prepares nothing.
    keys = "".join("\n" + "\t".join(map(search_key, _words(article))) for article in articles)
    data = orjson.dumps({"tags": book.tags, "keys": keys + "\n", "articles": list(map(_packed, articles))})
    template = Environment(autoescape=True).from_string((PAGES / "dictionary.html").read_text("utf-8"))
    parts = {name: (PAGES / name).read_text("utf-8") for name in ("page.css", "entry.js", "dictionary.js")}
    page = template.render(book=book, parts=parts, data=data.decode().replace("<", "\\u003c"))
    with new_file(path) as stream:
        stream.write(writable(page).encode())


def search_key(word: str) -> str:
    """Without case and accents, which are hard to type on a phone. dictionary.js does the same to a query."""
    letters = unicodedata.normalize("NFD", " ".join(word.lower().split()))
    plain = letters if letters.isascii() else "".join(sign for sign in letters if unicodedata.category(sign) != "Mn")
    return plain.replace("’", "'").replace("ʼ", "'").replace("ς", "σ")


def _words(article: Article) -> list[str]:
    return [article.headword, *(word.word for sense in article.senses for word in sense.equivalents)]


def _packed(article: Article) -> list[object]:
    """[headword, example, sense, ...], where a sense is [words, gloss, part], and a predicted one adds confidences."""
    senses = [
        [[word.word for word in sense.equivalents], sense.gloss or "", sense.part or ""]
        + [[word.confidence for word in sense.equivalents]] * sense.is_predicted
        for sense in article.senses
    ]
    return [article.headword, list(article.example or ()), *senses]
