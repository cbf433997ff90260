"""An example sentence for each row of a dictionary."""

from collections.abc import Iterable, Iterator

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.base.text import marked
from udict.data.vectors import MISSING
from udict.model.entries import Entry
from udict.parallel.library import Library

EXAMPLE_COLUMNS = {"example": str, "example_translation": str}


def with_examples(library: Library, link: LanguagePair, entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    """Each entry with the `EXAMPLE_COLUMNS`, which are empty where the texts do not align its two words."""
    if not library.are_parallel(*link):
        raise UdictError(f"--examples needs a text in both {link[0]} and {link[1]}; add it with `udict ingest text`.")
    links = library.links(*link)

    def sentences(entry: Entry) -> list[str | None]:
        word = int(links.source.find([entry.word])[0])
        translation = int(links.target.find([entry.translation])[0])
        examples = [] if MISSING in (word, translation) else links.examples(word, translation)
        return [marked(side.sentence, side.start, side.end) for side in examples[0]] if examples else [None, None]

    return ((*entry, *sentences(entry)) for entry in entries)
