"""Scoring a run on a test file or on the test splits in the store."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from udict.api.dictionaries.pairs import Names, as_list
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.ingest.lists import announce_pairs
from udict.api.runs.stored import load_run
from udict.api.selection.datasets import read_dataset
from udict.base.errors import UdictError, unknown
from udict.base.executors import as_finished, open_executor
from udict.base.languages import LanguagePair, language_pair
from udict.evaluation.scores import DEFAULT_KS, Score, Tests, Tile, score_tile, tiles
from udict.formats.readers.pairs import read_pairs
from udict.formats.writers.tables import table_format, write_table
from udict.model.model import Model
from udict.operations.contract import Backend
from udict.operations.discovery import requested_backend
from udict.training.plan import Plan
from udict_db.runs import Run

_MANY_DIRECTIONS = 12  # below this, one process on all cores is as fast as several
DIRECTIONS = {"forward": slice(1), "backward": slice(1, 2), "both": slice(2)}
_PER_WORD_COLUMNS = {
    "source": str,
    "target": str,
    "word": str,
    "frequency_rank": int,
    "rank": int,
    "expected": str,
    "predicted": str,
}

Lists = list[tuple[LanguagePair, list[tuple[str, str]]]]  # a language pair may have several, and in either order


class NoTest(UdictError):
    """The store has nothing to score a run on."""


def evaluate(
    home: Home,
    run: str | Run | None = None,
    *,
    dicts: Names = (),
    dataset: str | None = None,
    split: str = "test",
    test: str | Path | None = None,
    langs: Names | None = None,
    direction: str = "both",
    retrieval: str | None = None,
    ks: Sequence[int] = DEFAULT_KS,
    backend: str | Backend = "auto",
    encoding: str | None = None,
    per_word: str | Path | None = None,
    own_dataset: bool = True,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> list[Score]:
    """Score a run, by default the latest, on the file `test`, a `split` of `dataset`, or the test splits of `dicts`.

    With none of them, it is scored on its `own_dataset`, or else on the test splits of all dictionaries.
    Each query's result is written to the file `per_word`.
    Directions go to a Dask `scheduler`, or to `workers` local processes; None means one a core where they are many.
    """
    per_word_format = table_format(Path(per_word)) if per_word else None
    model = load_run(home, run, backend=backend, cache=False)
    rule = model.rule(retrieval)
    if retrieval and rule != retrieval:
        home.reporter.say(f"The run {model.record.run} has no ranker, so it answers by {rule}")
    tests = tests_for(
        home,
        model,
        dicts=dicts,
        dataset=dataset,
        split=split,
        test=test,
        langs=langs,
        encoding=encoding,
        own_dataset=own_dataset,
    )
    tests = directed(tests, direction)
    scores = _score_all(home, Tile(model, tests, rule, ks), backend, workers, scheduler)
    for reason in dict.fromkeys(filter(None, (model.verdict.refusal(*link) for link in tests))):
        home.reporter.warn(reason)
    if per_word:
        write_table(Path(per_word), _PER_WORD_COLUMNS, _per_word_rows(scores), per_word_format)
    return scores


def _score_all(
    home: Home, whole: Tile, backend: str | Backend, workers: int | None, scheduler: str | None
) -> list[Score]:
    """Score the `whole` in parts, wherever the work is to be done."""
    tests = whole.tests
    if workers is None and not scheduler and (len(tests) <= _MANY_DIRECTIONS or whole.model.backend.accelerated):
        workers = 1
    scores: dict[LanguagePair, Score] = {}
    with (
        open_executor(workers, scheduler, len(tests)) as executor,
        home.reporter.task("Evaluating", len(tests)) as advance,
    ):

        def tile(part: Tests) -> Tile:
            model = whole.model.portable(min(part), requested_backend(backend)) if executor else whole.model
            return Tile(model, part, whole.retrieval, whole.ks)

        for _, results in as_finished(executor, score_tile, map(tile, tiles(tests))):
            scores |= {(result.source, result.target): result for result in results}
            advance(len(results))
    return [scores[link] for link in tests]


def _per_word_rows(scores: Sequence[Score]) -> Iterator[tuple[object, ...]]:
    for score in scores:
        for answer in score.answers:
            expected = " | ".join(answer.expected)
            predicted = " | ".join(answer.predicted)
            yield score.source, score.target, answer.word, answer.frequency_rank, answer.rank, expected, predicted


def tests_for(
    home: Home,
    trained: Model | Plan,
    *,
    dicts: Names = (),
    dataset: str | None = None,
    split: str = "test",
    test: str | Path | None = None,
    langs: Names | None = None,
    encoding: str | None = None,
    own_dataset: bool = True,
) -> Tests:
    """The test pairs by language pair, forward direction first."""
    languages = list(trained.vectors)
    if bool(test) + bool(dicts) + bool(dataset) > 1:
        raise UdictError("Give only one of --test, --dict and --dataset.")
    if test and not langs and len(languages) > 2:
        raise UdictError("Name the languages of the test file's two columns, as in --langs eng,ita.")
    link = language_pair(langs or languages[:2], languages)
    if lacking := set(link) - set(languages):
        raise UdictError(f"The run has no language {min(lacking)}, only {', '.join(languages)}.")
    if test:
        file = read_pairs(Path(test), link, encoding=encoding)
        announce_pairs(home, file, [trained.vectors[lang] for lang in link])
        return {link: file.pairs}

    if own_dataset and not dicts and not dataset:
        origins = trained.record.origins if isinstance(trained, Model) else trained.origins
        dataset = origins.dataset
    tests: Tests = {}
    for (a, b), pairs in _stored_lists(home, dicts, dataset, split):
        if not pairs or not {a, b} <= set(link if langs else languages):
            continue
        is_backward = (a, b) != link if langs else (b, a) in tests
        if is_backward:
            tests.setdefault((b, a), []).extend(turned(pairs))
        else:
            tests.setdefault((a, b), []).extend(pairs)
    if not tests:
        raise NoTest(
            f"No {split} split has two of the languages {', '.join(link if langs else languages)}; "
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
