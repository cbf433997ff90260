"""The reader of word lists. Like those of `built_in`, it imports its parser only when it reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udict.api.ingest.contents import VerdictContent
from udict.api.ingest.reader import ENCODING, LICENCE, SKIP_BAD, Option, Reader
from udict.base.errors import UdictError
from udict.base.languages import languages
from udict.base.text import checked_name
from udict.data.splits import SOURCE_SPLITS

if TYPE_CHECKING:
    from udict.api.home.home import Home
    from udict.api.ingest.inputs import Input
    from udict.data.lexicon import Lexicon
    from udict.formats.addresses import Address


class PairList(Reader):
    """Add word lists: text with any usual separator, .xlsx, JSON Lines or Parquet.

    A row is a meaning, in two or more languages. Headings such as English, ita or translation choose the columns.
    """

    name = "pairs"
    location = "FILE..."
    files_name_languages = False
    options = (
        Option("langs", "Of the columns. Default: from the header, or a name like fin-ita.tsv.", "eng,ita"),
        Option("name", "The dictionary to add the pairs to.", "NAME", required=True),
        Option(
            "columns",
            "X,Y[,SCORE][,part=C][,sense=C][,gloss=C]: each a heading, a key, or a number from 1.",
            "COLUMNS",
        ),
        Option("sheet", "Of a workbook. Default: each whose header names the languages.", "NAME"),
        Option("as-written", "Take each cell as one word, with its brackets, commas and slashes.", type=bool),
        Option("split", "Default: train.", type=SOURCE_SPLITS, default="train"),
        LICENCE,
        ENCODING,
        SKIP_BAD,
    )

    def check_options(self, *, name: str, langs: str | Iterable[str] | None = None, **_: Any) -> None:
        checked_name("dictionary", name)
        if langs:
            languages(langs, at_least=2)

    def locate(
        self, home: Home, location: Any, *, langs: str | Iterable[str] | None = None, **_: Any
    ) -> Sequence[str | Path | Address]:
        from udict.formats.readers.file_names import languages_in_name

        places = super().locate(home, location)
        named = {link: place for place in places if (link := languages_in_name(Path(str(place)).name))}
        if langs and len(named) > 1:
            first, second, *_others = (Path(str(place)).name.partition("?")[0] for place in named.values())
            raise UdictError(f"{first} and {second} are named for other languages or orders; leave out --langs.")
        return places

    def read_input(
        self,
        given: Input,
        *,
        langs: str | Iterable[str] | None = None,
        columns: str | Sequence[str | int] | None = None,
        split: str = "train",
        licence: str | None = None,
        **how: Any,
    ) -> Iterator[Lexicon | VerdictContent]:
        from udict.api.home.stored_vectors import choose_vectors
        from udict.api.ingest.lists import announce_pairs
        from udict.api.review.verdicts import Judgement
        from udict.formats.readers.lists.columns import Picks
        from udict.formats.readers.pairs import read_pairs

        codes = languages(langs, at_least=2) if langs else ()
        file = read_pairs(given.path, codes, columns=Picks.parse(columns) if columns else None, **how)
        chosen = choose_vectors(given.home, file.languages) if len(file.languages) == 2 else {}
        vectors = [given.home.open_vectors(found.checksum, lang) for lang, found in chosen.items()]
        announce_pairs(given.home, file, vectors)
        for description in file.columns:
            given.note(f"took {description}")
        if len(file.words):
            yield file.lexicon(split, licence)
        for link, own in groupby(file.verdicts, lambda judged: tuple(judged.words)):
            judgements = [Judgement(one.words[link[0]], one.words[link[1]], one.is_accepted) for one in own]
            yield VerdictContent((link[0], link[1]), judgements)
