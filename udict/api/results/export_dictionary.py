"""Writing a run's dictionary."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from udict.api.dictionaries.pairs import Names, scored_pairs
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.runs.stored import load_run
from udict.base.errors import UdictError
from udict.base.languages import LanguagePair, languages
from udict.data.vectors import MISSING, fold
from udict.formats.readers.word_lists import read_words
from udict.formats.writers.tables import table_format, write_table
from udict.model.entries import CONCEPT_WORDS, Choice, Entry, concepts, entries, is_attested
from udict.model.model import Model
from udict.operations.contract import Backend
from udict_db.runs import Run

_COLUMNS = dict(zip(Entry._fields, (str, str, str, float, float), strict=True))


def export_dictionary(
    home: Home,
    run: str | Run | None = None,
    *,
    output: str | Path,
    langs: Names = (),
    format: str | None = None,
    k: int = 1,
    min_confidence: float = 0,
    mutual: bool = False,
    headwords: str | Path | Sequence[str] | None = None,
    limit: int | None = None,
    only_new: bool = False,
    all_words: bool = False,
    lookup: bool = True,
    via: Names = (),
    backend: str | Backend = "auto",
) -> int:
    """Write the dictionary of two languages or, of more, one row for each concept. Returns the number of rows.

    The headwords are a file's or a list's, or the `limit` commonest words, or all words and all attested phrases.
    With `only_new`, only those that no dictionary translates.
    """
    model, kind = load_run(home, run, backend=backend, cache=False), table_format(Path(output), format)
    codes = [model.language(code) for code in languages(langs or model.languages, at_least=2)]
    if min_confidence and not model.ranker:
        raise UdictError("Only a run with a ranker has confidences; train the default method, or use --mutual.")
    if only_new and (not lookup or len(codes) > 2):
        raise UdictError("--only-new compares with the dictionaries of two languages; name two, without --no-lookup.")
    words = read_words(Path(headwords)) if isinstance(headwords, str | Path) else headwords
    choice = Choice(k, min_confidence, mutual, all_words)
    for first, second in combinations(codes, 2):
        if refusal := model.verdict.refusal(first, second):
            home.reporter.warn(f"nothing is predicted between {first} and {second}, since {refusal}")
    with home.reporter.task(f"Writing {output}"):
        if len(codes) == 2:
            rows = _bilingual(
                home, model, (codes[0], codes[1]), choice, words, limit, lookup=lookup, via=via, only_new=only_new
            )
            return write_table(Path(output), _COLUMNS, rows, kind)
        clusters = _concepts(
            home, model, codes, choice, CONCEPT_WORDS if limit is None else limit, lookup=lookup, via=via
        )
        if words is not None:
            wanted = set(map(fold, words))
            clusters = [cluster for cluster in clusters if fold(cluster.get(codes[0], "")) in wanted]
        columns = [*codes, "kind"]
        return write_table(
            Path(output), dict.fromkeys(columns, str), (list(map(c.get, columns)) for c in clusters), kind
        )


def _concepts(
    home: Home, model: Model, codes: Sequence[str], choice: Choice, limit: int, *, lookup: bool, via: Names
) -> list[dict[str, str]]:
    choice = replace(choice, k=1, mutual=True)
    links = {
        link: list(_bilingual(home, model, link, choice, None, limit, lookup=lookup, via=via))
        for link in combinations(codes, 2)
    }
    attested = {
        (a, entry.word, b, entry.translation)
        for (a, b), found in links.items()
        for entry in found
        if entry.kind == "attested"
    }
    return [
        concept | {"kind": "attested" if is_attested(concept, attested) else "predicted"}
        for concept in concepts(model, links)
    ]


def _bilingual(
    home: Home,
    model: Model,
    link: LanguagePair,
    choice: Choice,
    words: Sequence[str] | None,
    limit: int | None,
    *,
    lookup: bool,
    via: Names,
    only_new: bool = False,
) -> Iterator[Entry]:
    known: dict[str, list[Entry]] = defaultdict(list)
    if lookup:
        pivots = [lang for lang in languages(via) if lang not in link]
        with open_shelf(home) as shelf:
            shelf.require([*link, *pivots], elsewhere=link)
            table = scored_pairs(shelf, link, pivots)
        for first, second, score, derived in zip(*table.to_pydict().values(), strict=True):
            if score > 0:
                known[first].append(Entry(first, second, "two-hop" if derived else "attested", None, score))
    vectors, listed = model.vectors[link[0]], list(known)
    if words is None:
        # A dictionary's "Paris" speaks for the vectors' "paris", which then needs no entry of its own.
        rows = vectors.find(listed).tolist()
        spoken_for = {
            row for word, row in zip(listed, rows, strict=True) if row != MISSING and vectors.words[row] != word
        }
        places = {
            word: row
            for row, word in enumerate(vectors.words[: limit or None])
            if row not in spoken_for or word in known
        }
        places |= {
            word: len(vectors) if row == MISSING else row
            for word, row in zip(listed, rows, strict=True)
            if not limit or 0 <= row < limit
        }
        words = sorted(places, key=lambda word: (places[word], word))
    else:
        by_form = {fold(word): word for word in listed}
        words = list(dict.fromkeys(word if word in known else by_form.get(fold(word), word) for word in words))
    if only_new:
        attested = {fold(word) for word in listed if any(entry.kind == "attested" for entry in known[word])}
        words = [word for word in words if fold(word) not in attested]
    yield from entries(model, link, words, known, choice)
