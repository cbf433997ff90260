"""Making, reading and counting data sets."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

import pyarrow as pa

from udict.api.dictionaries.pairs import Names, as_list
from udict.api.dictionaries.shelf import choose_dictionaries, open_shelf
from udict.api.home.home import Home
from udict.api.home.stored_languages import stored_languages
from udict.api.home.stored_vectors import choose_vectors
from udict.api.info import FEW_LANGUAGES
from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair, languages
from udict.base.text import checked_name
from udict.data.scores import direct_scores
from udict.data.splits import DATASET_SPLITS, SOURCE_SPLITS
from udict.data.splitting import ScoredPair, SplitRules, Splits, Translations, split
from udict.data.statistics import statistics
from udict.data.words import fold, folding
from udict.formats.readers.archives import only_member
from udict.formats.readers.vectors import ENDINGS, read_batches
from udict.formats.readers.word_lists import read_words
from udict_db import datasets, dictionaries
from udict_db import vectors as vector_sets
from udict_db.vectors import VectorSet

_NO_DATASET = "make one with `udict dataset create`"


def create_dataset(
    home: Home,
    name: str,
    langs: Names,
    *,
    dicts: Names = (),
    sets: Names = (),
    score: str = "sum",
    min_score: float | None = None,
    size: int | None = None,
    validation_size: int | None = None,
    test_size: int | None = None,
    bins: Sequence[int] = (),
    translations: Translations = "all",
    single_test: bool = False,
    exclude: str | Path | None = None,
    exclude_trained: Names = (),
    vectors: Names | Mapping[str, str] = (),
    seed: int = 0,
) -> bool:
    """Split the union of the dictionaries `dicts` (by default all) or the data sets `sets`. False if it exists already.

    `exclude` is a file of words, one a line, to leave out in every language. `exclude_trained` names data sets
    whose training words (of each pair's first language) are left out. For the rest see `SplitRules`.
    """
    checked_name("data set", name)
    codes = languages(langs, at_least=2, among=stored_languages(home))
    links = list(combinations(codes, 2))
    dicts = as_list(dicts)
    sets = as_list(sets)
    exclude_trained = as_list(exclude_trained)
    rules = SplitRules(size, validation_size, test_size, list(bins), translations, single_test, seed)
    rules.check()
    chosen = choose_vectors(home, codes, vectors)
    without_vectors = [lang for lang in codes if lang not in chosen]
    if rules.need_frequencies and without_vectors:
        remedy = f"run `udict ingest vectors --lang {without_vectors[0]}`"
        raise UdictError(f"Frequency is read from the order of the vectors; {remedy}.")
    excluded = _excluded_words(home, codes, exclude, exclude_trained)

    parts_of_union = [read_dataset(home, other, links) for other in sets]
    if dicts or not sets:
        parts_of_union.append(read_dictionaries(home, dicts, links, score))
    opened = {lang: home.open_vectors(found.checksum, lang) for lang, found in chosen.items()}
    table = _as_table(split(_union(parts_of_union, min_score), opened, rules, excluded))
    if not len(table):
        raise UdictError(f"No pair of {', '.join(codes)} is left for the data set; check --dict and --min-score.")
    recipe = {
        "languages": codes,
        "dictionaries": dicts,
        "sets": sets,
        "score": score,
        "min_score": min_score,
        "exclude": exclude and str(exclude),
        "exclude_trained": exclude_trained,
        **asdict(rules),
        "vectors": {lang: found.name for lang, found in chosen.items()},
    }
    return _store(home, name, recipe, table)


def _excluded_words(
    home: Home, codes: Sequence[str], file: str | Path | None, trained: Sequence[str]
) -> dict[str, set[str]]:
    """By language: the folded words of a `file`, and the training words of the data sets `trained`."""
    listed = read_words(Path(file)) if file else []
    excluded = {lang: set(map(folding(lang), listed)) for lang in codes}
    for name in trained:
        for (lang, _), parts in read_dataset(home, name, list(combinations(codes, 2))).items():
            excluded[lang] |= {fold(pair.first, lang) for pair in parts["train"]}
    return excluded


def _store(home: Home, name: str, recipe: dict[str, Any], table: pa.Table) -> bool:
    with home.write() as connection:
        if name not in datasets.recipes(connection):
            datasets.create(connection, name, recipe, table)
            return True
        if datasets.pairs_of(connection, name) == table:
            return False
    raise UdictError(f"There is another data set named '{name}'; choose another name, or `udict remove dataset` it.")


def list_datasets(home: Home) -> dict[str, dict[str, Any]]:
    """How each data set was made, by name."""
    with home.read() as connection:
        return datasets.recipes(connection)


def dataset_stats(
    home: Home,
    name: str | None = None,
    *,
    dicts: Names = (),
    langs: Names = (),
    score: str = "sum",
    vectors: Names | Mapping[str, str] = (),
) -> list[dict[str, Any]]:
    """Counts for each language pair of the data set or dictionary `name`, or of `dicts`, or of all dictionaries."""
    codes = languages(langs, among=stored_languages(home))
    recipes = list_datasets(home)
    if name in recipes:
        codes = codes or recipes[name]["languages"]
        splits = read_dataset(home, name, list(combinations(codes, 2)))
    else:
        dicts = as_list(dicts)
        if name:
            _require_dictionary(home, name, recipes)
            dicts.append(name)
        codes = codes or _languages_worth_counting(home, dicts)
        splits = read_dictionaries(home, dicts, list(combinations(codes, 2)), score)
    sets = choose_vectors(home, codes, vectors)
    opened = {lang: home.open_vectors(found.checksum, lang) for lang, found in sets.items()}
    wanted = _folded_words(splits)
    cut = {lang: _in_original_file(found, wanted[lang]) for lang, found in sets.items() if found.was_cut}
    return [statistics(link, parts, opened, cut) for link, parts in splits.items() if any(parts.values())]


def _require_dictionary(home: Home, name: str, dataset_names: Iterable[str]) -> None:
    with home.read() as connection:
        known = dictionaries.every(connection)
    if name not in known:
        raise unknown("data set or dictionary", name, [*dataset_names, *known], _NO_DATASET)


def _languages_worth_counting(home: Home, dict_names: Sequence[str]) -> list[str]:
    """Those of the files' columns first, so that each pair of them is turned as its file is."""
    with home.read() as connection:
        chosen = choose_dictionaries(connection, dict_names)
        files = dictionaries.file_sources(connection, [dictionary.id for dictionary in chosen])
        with_vectors = {found.language for found in vector_sets.every(connection)}
    columns = [lang for file in files for lang in (file.first_language, file.second_language) if lang]
    listed = [
        lang
        for dictionary in chosen
        for lang in dictionary.languages
        if len(dictionary.languages) <= FEW_LANGUAGES or lang in with_vectors
    ]
    if not columns and len(listed) < 2 and any(len(dictionary.languages) > 1 for dictionary in chosen):
        raise UdictError("There are too many languages to count every pair; name some, as in --langs eng,ita.")
    return list(dict.fromkeys([*columns, *listed]))


def _folded_words(splits: Splits) -> dict[str, set[str]]:
    """By language."""
    words: dict[str, set[str]] = defaultdict(set)
    for (first, second), parts in splits.items():
        for pairs in parts.values():
            words[first].update(fold(pair.first, first) for pair in pairs)
            words[second].update(fold(pair.second, second) for pair in pairs)
    return words


def read_dataset(home: Home, name: str, links: Sequence[LanguagePair] | None = None) -> Splits:
    """A data set's splits for `links`, turned as they are; by default for its own language pairs."""
    with home.read() as connection:
        known = datasets.recipes(connection)
        if name not in known:
            raise unknown("data set", name, known, _NO_DATASET)
        columns = [column.to_pylist() for column in datasets.pairs_of(connection, name).columns]
    wanted = combinations(known[name]["languages"], 2) if links is None else links
    splits: Splits = {link: {part: [] for part in DATASET_SPLITS} for link in wanted}
    for part, a, b, first, second, score in zip(*columns, strict=True):
        if (a, b) in splits:
            splits[a, b][part].append(ScoredPair(first, second, score))
        elif (b, a) in splits:
            splits[b, a][part].append(ScoredPair(second, first, score))
    return splits


def read_dictionaries(home: Home, names: Sequence[str], links: Sequence[LanguagePair], rule: str) -> Splits:
    def scored(link: LanguagePair, part: str) -> list[ScoredPair]:
        table = direct_scores(shelf.attested(link, [part]), rule)
        return list(map(ScoredPair, *(column.to_pylist() for column in table.columns)))

    with open_shelf(home, names) as shelf:
        shelf.require(list(dict.fromkeys(lang for link in links for lang in link)))
        return {link: {part: scored(link, part) for part in SOURCE_SPLITS} for link in links}


def _union(sources: Sequence[Splits], min_score: float | None) -> Splits:
    """Each pair once, with its best score. Validation pairs go back among the training pairs.

    A test split is kept whole, whatever its scores.
    """
    best: dict[tuple[LanguagePair, str], dict[tuple[str, str], float]] = defaultdict(dict)
    for splits in sources:
        for link, parts in splits.items():
            for part, pairs in parts.items():
                scores = best[link, "test" if part == "test" else "train"]
                for first, second, score in pairs:
                    scores[first, second] = max(score, scores.get((first, second), score))
    union: Splits = defaultdict(dict)
    for (link, part), scores in best.items():
        lowest = -math.inf if min_score is None or part == "test" else min_score
        union[link][part] = [ScoredPair(*words, score) for words, score in scores.items() if score >= lowest]
    return union


def _as_table(splits: Splits) -> pa.Table:
    rows = [(part, *link, *pair) for link, parts in splits.items() for part, pairs in parts.items() for pair in pairs]
    return pa.table([[row[column] for row in rows] for column in range(6)], schema=datasets.COLUMNS)


def _in_original_file(vector_set: VectorSet, words: set[str]) -> set[str]:
    """Which of the folded `words` the vectors' whole file has, if it can still be read."""
    try:
        with only_member(Path(vector_set.origin), "vectors", ENDINGS).open() as stream:
            batches = read_batches(stream, vector_set.origin, None, skipped=Counter())
            texts = (word.decode(errors="replace") for batch, _ in batches for word in batch)
            return words.intersection(map(folding(vector_set.language), texts))
    except (UdictError, OSError):
        return set()
