"""An example sentence for each row of a dictionary."""

from collections.abc import Iterable, Iterator
from typing import Any

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.base.text import marked
from udict.data.vectors import MISSING
from udict.evidence.text_examples import described_example
from udict.model.entries import Entry
from udict.parallel.library import Library

EXAMPLE_COLUMNS = {"example": str, "example_translation": str}


def with_examples(library: Library, link: LanguagePair, entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    """Each entry with the `EXAMPLE_COLUMNS`, which are empty where the texts do not align its two words."""
    if not library.are_parallel(*link):
        raise UdictError(f"--examples needs a text in both {link[0]} and {link[1]}; add it with `udict ingest text`.")

    def sentences(entry: Entry) -> list[str | None]:
        found = examples_of(library, link, entry.word, entry.translation)
        sides = [found[0]["source"], found[0]["target"]] if found else []
        return [marked(side["sentence"], side["start"], side["end"]) for side in sides] or [None, None]

    return ((*entry, *sentences(entry)) for entry in entries)


def examples_of(library: Library, link: LanguagePair, word: str, translation: str) -> list[dict[str, Any]]:
    """Sentences in which the two are aligned."""
    if not library.are_parallel(*link):
        return []
    links = library.links(*link)
    numbers = int(links.source.find([word])[0]), int(links.target.find([translation])[0])
    return [] if MISSING in numbers else [described_example(links, *pair) for pair in links.examples(*numbers)]
