"""The readers of dictionary makers' formats. Each imports its parser only when it reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from udict.api.ingest.reader import LICENCE, SKIP_BAD, Option, Reader
from udict.base.errors import bad_input
from udict.base.languages import language, languages

if TYPE_CHECKING:
    from udict.api.ingest.inputs import Input
    from udict.data.lexicon import Meaning
    from udict.data.volumes import Volumes


class _FieldFormat(Reader):
    """Its parser is the module of its name in `udict.formats.readers.dictionaries`."""

    location = "FILE..."
    endings: ClassVar[tuple[str, ...]] = ()  # of its file in an archive
    options = (
        Option("langs", "The languages to keep; and those of a file that states none, headwords first.", "eng,ita"),
        *Reader.options,
        LICENCE,
    )

    def read_input(
        self, given: Input, *, langs: str | Iterable[str] | None = None, licence: str | None = None, **how: Any
    ) -> Volumes:
        from udict.data.lexicon import Source, group_of
        from udict.formats.readers.dictionaries.reading import Reading
        from udict.formats.readers.recognising import START_BYTES, refuse_other_format

        parser = import_module(f"udict.formats.readers.dictionaries.{self.name}")
        reading = Reading(str(given), given.file_name, languages(langs, at_least=2) if langs else ())
        with given.open(self.endings) as stream:
            refuse_other_format(stream.peek(START_BYTES), str(given), self.name, "xml")
            meanings: Iterator[Meaning] = parser.meanings(stream, reading, **how)
            lexicon = given.lexicon([Source(given.file_name)], meanings)
        for what, count in (+reading.passed_over).items():
            given.note(f"passed over {what}: {count:,}")
        if not lexicon.size:
            among = f" among {', '.join(reading.languages)}" if reading.languages else ""
            raise bad_input(given, None, f"`ingest {self.name}` finds no translation{among} in it")
        pair = (lexicon.spoken[0], lexicon.spoken[1]) if len(lexicon.spoken) == 2 else None
        source = replace(
            lexicon.sources[0],
            group=group_of(pair or [self.name]),
            licence=licence or reading.licence,
            languages=pair,
        )
        return replace(lexicon, sources=[source])


class Tei(_FieldFormat):
    """Add dictionaries in TEI, such as FreeDict's.

    The languages are those of xml:lang, or else of a name such as eng-ita.tei, or else of --langs.
    """

    name = "tei"
    endings = (".tei", ".xml")


class Lift(_FieldFormat):
    """Add dictionaries in LIFT, as FieldWorks and WeSay export them."""

    name = "lift"
    endings = (".lift",)


class Apertium(_FieldFormat):
    """Add Apertium's bilingual dictionaries (.dix).

    The languages are those of a name such as apertium-spa-ita.spa-ita.dix, or else of --langs.
    """

    name = "apertium"
    endings = (".dix",)


class Wiktextract(_FieldFormat):
    """Add Wiktionary, from Wiktextract's JSON Lines, as kaikki.org offers them."""

    name = "wiktextract"
    endings = (".jsonl", ".json")
    options = (
        *_FieldFormat.options,
        Option("glosses", "The language of the edition. Default: told by what it calls languages.", "eng"),
        SKIP_BAD,
    )

    def read_input(self, given: Input, *, glosses: str | None = None, **options: Any) -> Volumes:
        return super().read_input(given, glosses=glosses and language(glosses), **options)
