"""udict's readers of PanLex, Dinu's files and vectors, which are registered and run as any plugin's are.

`udict ingest --help` loads this module, so each reader imports its parser only when it reads.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udict.api.ingest.contents import LexiconContent, PanlexContent, VectorContent
from udict.api.ingest.reader import ENCODING, SKIP_BAD, Option, Reader
from udict.base.errors import UdictError
from udict.base.languages import language, languages, own_name
from udict.base.limits import DEFAULT_WORDS
from udict.base.text import checked_name
from udict.data.splits import SOURCE_SPLITS
from udict.formats import addresses

if TYPE_CHECKING:
    from udict.api.home.home import Home
    from udict.api.ingest.inputs import Input
    from udict.api.ingest.outcomes import Ingested

Places = Sequence[str | Path | addresses.Address]

_LIMIT = Option("limit", f"Words to read; 0 for all. Default: {DEFAULT_WORDS}.", "N", int, DEFAULT_WORDS)


class Panlex(Reader):
    """Add PanLex: a CSV snapshot, PanLex Lite, the panlex-meanings tables or the Swadesh corpus.

    With no path it downloads the snapshot of September 2019 (1.3 GB). Every language is loaded, and the snapshot
    is not needed again. With --langs, keep it: further languages are loaded from it.
    """

    name = "panlex"
    location = "[PATH|URL]"
    rechecks = False
    options = (
        Option("langs", "Load only these languages. Default: all.", "eng,ita,spa"),
        Option("name", "Of the dictionary. Default: panlex.", "NAME", default="panlex"),
        Option("replace", "Take the place of another copy with this name.", type=bool),
    )

    def ingest(
        self,
        home: Home,
        location: Any,
        *,
        langs: str | Iterable[str] | None = None,
        name: str = "panlex",
        replace: bool = False,
    ) -> Ingested:
        from udict.api.ingest.panlex import already_loaded

        checked_name("dictionary", name)
        wanted = [own_name(lang) for lang in languages(langs or ())]
        # A whole copy outlives its snapshot, which must not be fetched only to find nothing new in it.
        loaded = already_loaded(home, name, wanted) if location is None and not replace else None
        return loaded or super().ingest(home, location, langs=wanted, name=name, replace=replace)

    def locate(self, home: Home, location: Any, *, name: str, replace: bool, **_: Any) -> Places:
        from udict.api.ingest.panlex import remembered_snapshot

        if location is None and not replace:
            location = remembered_snapshot(home, name)
        return [addresses.panlex() if location is None else location]

    def read_input(self, given: Input, *, langs: Sequence[str], replace: bool) -> PanlexContent:
        from udict.formats.readers.panlex import open_panlex

        return PanlexContent(open_panlex(given.path, given.scratch, given.home.reporter), langs, replace)


class Dinu(Reader):
    """Add Dinu's English-Italian dictionaries, and its vectors where they are there.

    With no path it downloads the two dictionaries alone.
    """

    name = "dinu"
    location = "[PATH|URL]"
    options = (_LIMIT,)
    citation = "Dinu, Lazaridou and Baroni (2015). Improving zero-shot learning by mitigating the hubness problem."
    files_name_languages = False

    def locate(self, home: Home, location: Any, **_: Any) -> Places:
        return [addresses.dinu(split) for split in SOURCE_SPLITS] if location is None else [location]

    def read_input(
        self, given: Input, *, limit: int | None = DEFAULT_WORDS
    ) -> Iterator[LexiconContent | VectorContent]:
        from udict.formats.readers import dinu
        from udict.formats.readers.archives import Member
        from udict.formats.readers.pairs import read_pairs
        from udict.formats.readers.vectors import read_stream

        if given.is_public:
            split = next(split for split in SOURCE_SPLITS if addresses.dinu(split).url == given.location)
            yield LexiconContent(read_pairs(Member(given.path), dinu.LANGUAGES).lexicon(split))
            return
        files = dinu.find_dinu(given.path)
        for split, member in files.dictionaries.items():
            # Homes know an archive's dictionary by its bare name, in whichever of the archive's folders it lies.
            known_as = Member(member.path, member.name) if member.inner else member
            yield LexiconContent(read_pairs(member, dinu.LANGUAGES).lexicon(split), known_as)
        for lang, member in files.vectors.items():
            with member.open_with_progress(given.home.reporter) as stream:
                file = read_stream(stream, str(member), limit or None)
            yield VectorContent(
                lang, file.vectors, member=member, name=self.name, left_out=file.left_out, was_cut=file.was_cut
            )


class WordVectors(Reader):
    """Add word vectors, commonest word first.

    With no file it downloads fastText's, only as far as --limit.
    """

    name = "vectors"
    location = "[FILE|URL]"
    rechecks = False
    options = (
        Option("lang", "The language of the words.", "eng", required=True),
        Option("name", "Of the vector set. Default: from the file's name.", "NAME"),
        Option("source", "What to download. Default: wiki, or cc where spaces divide no words.", type=("wiki", "cc")),
        Option("from-text", "Learn them from this text, which `udict ingest text` has added.", "NAME"),
        _LIMIT,
        Option("words", "The words of a .npy matrix, one a line.", "FILE"),
        Option("default", "Make this the language's default set.", type=bool),
        Option("replace", "Take the place of a set with this name.", type=bool),
        ENCODING,
        SKIP_BAD,
    )

    def ingest(self, home: Home, location: Any, *, from_text: str | None = None, **options: Any) -> Ingested:
        if from_text is None:
            return super().ingest(home, location, **options)
        from udict.api.ingest.text_vectors import vectors_from_text

        if location or options.get("source") or options.get("words"):
            raise UdictError("--from-text learns the vectors, so it goes with no file, --source or --words.")
        chosen = {key: options[key] for key in ("name", "default", "replace") if key in options}
        return vectors_from_text(home, options["lang"], from_text, **chosen)

    def check_options(self, *, lang: str, name: str | None = None, limit: int | None = None, **_: Any) -> None:
        language(lang)
        if name is not None:
            checked_name("vector set", name, "=")
        if limit and limit < 0:
            raise UdictError("--limit is a number of words, or 0 for all.")

    def locate(
        self,
        home: Home,
        location: Any,
        *,
        lang: str,
        source: str | None = None,
        limit: int | None = DEFAULT_WORDS,
        **_: Any,
    ) -> Places:
        return [addresses.fasttext(language(lang), source, limit) if location is None else location]

    def read_input(
        self,
        given: Input,
        *,
        lang: str,
        source: str | None = None,
        limit: int | None = DEFAULT_WORDS,
        words: str | Path | None = None,
        encoding: str | None = None,
        skip_bad: bool = False,
        default: bool = False,
        replace: bool = False,
    ) -> VectorContent:
        from udict.formats.readers.vectors import read_stream, read_vectors

        given.home.store  # noqa: B018 - a database that cannot be opened should say so before a long read
        how: dict[str, Any] = {"words": Path(words) if words else None, "encoding": encoding, "skip_bad": skip_bad}
        how |= {"lang": language(lang), "folder": given.scratch}
        with given.open_download() as stream:
            file = read_stream(stream, str(given), limit or None, **how) if stream else None
        if file is None:  # only a file on the disk can be a fastText model, which `given.open` would not tell apart
            path = given.path if given.is_remote else Path(given.location)
            file = read_vectors(path, limit or None, **how, reporter=given.home.reporter)
        for note in file.notes:
            given.note(note)
        suggestion = addresses.fasttext_source(language(lang), source) if given.is_public else None
        return VectorContent(
            lang,
            file.vectors,
            suggestion=suggestion,
            left_out=file.left_out,
            was_cut=file.was_cut,
            default=default,
            replace=replace,
        )
