"""Choosing the pairs to score on: a test file, a data set's split, or the test splits in the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from udict.api.dictionaries.pairs import Names, as_list
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.ingest.lists import announce_pairs
from udict.api.selection.datasets import read_dataset
from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair, language_pair
from udict.data.vectors import Vectors
from udict.evaluation.scores import Tests
from udict.formats.readers.pairs import read_pairs
from udict.model.model import Model
from udict.model.record import Origins
from udict.training.plan import Plan

DIRECTIONS = {"forward": slice(1), "backward": slice(1, 2), "both": slice(2)}
Lists = list[tuple[LanguagePair, list[tuple[str, str]]]]  # a language pair may have several, and in either order


class NoTest(UdictError):
    """The store has nothing to score a run on."""


@dataclass(frozen=True)
class TestChoice:
    """The arguments of `evaluate` that say what to score on."""

    dicts: Names = ()
    dataset: str | None = None
    split: str = "test"
    test: str | Path | None = None
    langs: Names | None = None
    encoding: str | None = None
    own_dataset: bool = True


def tests_for(home: Home, trained: Model | Plan, choice: TestChoice) -> Tests:
    """For a run's own rules, which need vectors."""
    if not trained.vectors:
        raise NoTest("The run has no vectors, so score it with --retrieval combined.")
    origins = trained.record.origins if isinstance(trained, Model) else trained.origins
    return chosen_tests(home, choice, list(trained.vectors), trained.vectors, origins)


def chosen_tests(
    home: Home, choice: TestChoice, languages: Sequence[str], vectors: Mapping[str, Vectors], origins: Origins | None
) -> Tests:
    """The test pairs among some `languages`, by language pair, forward direction first."""
    if bool(choice.test) + bool(choice.dicts) + bool(choice.dataset) > 1:
        raise UdictError("Give only one of --test, --dict and --dataset.")
    if choice.test and not choice.langs and len(languages) > 2:
        raise UdictError("Name the languages of the test file's two columns, as in --langs eng,ita.")
    link = language_pair(choice.langs or languages[:2], languages)
    if lacking := set(link) - set(languages):
        raise UdictError(
            f"The run has no language {min(lacking)} with vectors, only {', '.join(languages)}; "
            "--retrieval combined needs none."
        )
    if choice.test:
        file = read_pairs(Path(choice.test), link, encoding=choice.encoding)
        announce_pairs(home, file, [vectors[lang] for lang in link if lang in vectors])
        return {link: file.pairs}

    own_dataset = origins.dataset if origins and choice.own_dataset and not choice.dicts else None
    wanted = link if choice.langs else languages
    tests: Tests = {}
    for (a, b), pairs in _stored_lists(home, choice.dicts, choice.dataset or own_dataset, choice.split):
        if not pairs or not {a, b} <= set(wanted):
            continue
        is_backward = (a, b) != link if choice.langs else (b, a) in tests
        if is_backward:
            tests.setdefault((b, a), []).extend(turned(pairs))
        else:
            tests.setdefault((a, b), []).extend(pairs)
    if not tests:
        raise NoTest(
            f"No {choice.split} split has two of the languages {', '.join(wanted[:20])}; "
            "give a file with --test FILE --langs A,B, or add one with `udict ingest pairs --split test`."
        )
    return {link: sorted(pairs) for link, pairs in tests.items()}


def _stored_lists(home: Home, dicts: Names, dataset: str | None, split: str) -> Lists:
    if dataset:
        splits = read_dataset(home, dataset)
        return [(link, [pair[:2] for pair in parts.get(split, ())]) for link, parts in splits.items()]
    if split != "test":
        raise UdictError(f"Only a data set has a {split} split to score; name one with --dataset.")
    with open_shelf(home, as_list(dicts)) as shelf:
        tables = shelf.test_pairs()
    return [
        (link, list(zip(table["first"].to_pylist(), table["second"].to_pylist(), strict=True)))
        for (_, link), table in tables.items()
    ]


def turned(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(second, first) for first, second in pairs]


def directed(tests: Tests, direction: str) -> Tests:
    """The tests in the directions asked for."""
    if direction not in DIRECTIONS:
        raise unknown("direction", direction, DIRECTIONS)
    result: Tests = {}
    for (a, b), pairs in tests.items():
        result.update([((a, b), pairs), ((b, a), turned(pairs))][DIRECTIONS[direction]])
    return result
