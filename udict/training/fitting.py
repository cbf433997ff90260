"""`udict.fit`: training on vectors in memory, with no database and no home folder."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from udict.base.errors import UdictError
from udict.base.languages import language, language_pair, languages
from udict.base.progress import QUIET, Reporter
from udict.data.pairs import NO_PAIRS, Pairs
from udict.data.seen import Directions
from udict.data.survey import Column, Survey
from udict.data.vectors import Vectors
from udict.methods.base import DEFAULT_METHOD, get_method
from udict.model.data import vectors_by_language
from udict.model.model import Model
from udict.operations.contract import Backend
from udict.operations.discovery import get_backend
from udict.training.plan import Plan


def fit(
    vectors: Mapping[str, Any],
    pairs: Mapping[Any, Iterable[tuple[Any, Any]]] | Iterable[tuple[Any, Any]] = (),
    *,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    backend: str | Backend = "auto",
    seed: int = 0,
    extend: Model | None = None,
    fix: str | None = None,
    reporter: Reporter = QUIET,
) -> Model:
    """Train on vectors in memory.

    vectors: by language, gensim's KeyedVectors, (words, matrix), or a bare matrix whose words are its row numbers.
    pairs: by language pair, such as ("eng", "ita"), a list of (word, word); for two languages, just the list.
    extend: a model that gains these languages, while its own stay as they are; vectors given for one of its own
        must be of the space that it was trained on.
    fix: as `udict train --fix`.
    """
    opened = vectors_by_language(vectors, extend.maps if extend else ())
    if extend:
        extend = extend.with_vectors({lang: found for lang, found in opened.items() if lang in extend.maps})
        opened = {lang: extend.vectors[lang] for lang in extend.languages} | opened
    codes = languages(opened, at_least=2)
    if not isinstance(pairs, Mapping):
        listed = list(pairs)
        pairs = {tuple(codes): listed} if listed else {}
    survey = Survey()
    rows = _as_rows(pairs, opened, codes, survey)
    plan = Plan(
        method,
        get_method(method, settings),
        opened,
        rows,
        seed,
        base=extend,
        fixed=fix and language(fix, codes),
        doubts=survey.doubts(opened),
    )
    return plan.train(get_backend(backend, reporter=reporter), reporter)[0]


def _as_rows(
    pairs: Mapping[Any, Iterable[tuple[Any, Any]]], opened: Mapping[str, Vectors], codes: Sequence[str], survey: Survey
) -> Directions:
    """Each language pair once, in the order of `codes`. The `survey` learns which words have no vectors."""
    rows: Directions = {}
    for key, words in pairs.items():
        a, b = language_pair(key, opened)
        if lacking := {a, b} - opened.keys():
            raise UdictError(f"There are pairs of {min(lacking)}, but no vectors.")
        listed = list(words)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in listed):
            raise UdictError(f"The pairs of {a} and {b} must each be (word, word).")
        first = Column.of([str(word) for word, _ in listed], opened[a])
        second = Column.of([str(word) for _, word in listed], opened[b])
        survey.of((a, b)).add(first, second)
        found = Pairs.of(first.rows, second.rows)
        if codes.index(a) >= codes.index(b):
            a, b = b, a
            found = found.reversed()
        rows[a, b] = Pairs.union([rows.get((a, b), NO_PAIRS), found])
    return rows
