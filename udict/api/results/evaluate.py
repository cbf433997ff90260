"""Scoring a run on a test file or on the test splits in the store."""

from collections.abc import Sequence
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
from udict.operations.discovery import Backend, requested_backend
from udict.training.plan import Plan
from udict_db.runs import Run

_MANY_DIRECTIONS = 12  # below this, one process on all cores is as fast as several
DIRECTIONS = {"forward": slice(1), "backward": slice(1, 2), "both": slice(2)}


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
        home.reporter.say(f"The run {model.provenance['run']} has no ranker, so it answers by {rule}")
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
    if workers is None and not scheduler and (len(tests) <= _MANY_DIRECTIONS or model.backend.accelerated):
        workers = 1
    scores: dict[LanguagePair, Score] = {}
    with (
        open_executor(workers, scheduler, len(tests)) as executor,
        home.reporter.task("Evaluating", len(tests)) as advance,
    ):
        name = requested_backend(backend)
        work = (Tile(model.portable(min(part), name) if executor else model, part, rule, ks) for part in tiles(tests))
        for _, results in as_finished(executor, score_tile, work):
            scores |= {(result.source, result.target): result for result in results}
            advance(len(results))
    for reason in dict.fromkeys(filter(None, (model.verdict.refusal(*link) for link in tests))):
        home.reporter.warn(reason)
    if per_word:
        rows = (
            (*link, a.word, a.frequency_rank, a.rank, " | ".join(a.expected), " | ".join(a.predicted))
            for link in tests
            for a in scores[link].answers
        )
        columns = {
            "source": str,
            "target": str,
            "word": str,
            "frequency_rank": int,
            "rank": int,
            "expected": str,
            "predicted": str,
        }
        write_table(Path(per_word), columns, rows, per_word_format)
    return [scores[link] for link in tests]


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
    languages, facts = list(trained.vectors), trained.provenance if isinstance(trained, Model) else trained.origins
    if bool(test) + bool(dicts) + bool(dataset) > 1:
        raise UdictError("Give only one of --test, --dict and --dataset.")
    if test and not langs and len(languages) > 2:
        raise UdictError("Name the languages of the test file's two columns, as in --langs eng,ita.")
    link = language_pair(langs or languages[:2], languages)
    for lang in set(link) - set(languages):
        raise UdictError(f"The run has no language {lang}, only {', '.join(languages)}.")
    if test:
        file = read_pairs(Path(test), link, encoding=encoding)
        announce_pairs(home, file, [trained.vectors[lang] for lang in link])
        return {link: file.pairs}

    lists: list[tuple[LanguagePair, list[tuple[str, str]]]]
    if dataset := dataset or (facts.get("dataset") if own_dataset and not dicts else None):
        lists = [
            (own, [pair[:2] for pair in parts.get(split, ())]) for own, parts in read_dataset(home, dataset).items()
        ]
    elif split != "test":
        raise UdictError(f"Only a data set has a {split} split to score; name one with --dataset.")
    else:
        with open_shelf(home, as_list(dicts)) as shelf:
            tables = shelf.test_pairs()
        lists = [
            (own, list(zip(t["first"].to_pylist(), t["second"].to_pylist(), strict=True)))
            for (_, own), t in tables.items()
        ]
    tests: Tests = {}
    for (a, b), pairs in lists:
        if pairs and {a, b} <= set(link if langs else languages):
            turn = (a, b) != link if langs else (b, a) in tests
            tests.setdefault((b, a) if turn else (a, b), []).extend(turned(pairs) if turn else pairs)
    if not tests:
        raise NoTest(
            f"No {split} split has two of the languages {', '.join(link if langs else languages)}; "
            "give a file with --test FILE --langs A,B, or add one with `udict ingest pairs --split test`."
        )
    return {link: sorted(pairs) for link, pairs in tests.items()}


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
