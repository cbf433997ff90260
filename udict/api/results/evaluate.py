"""Scoring a run on a test file or on the test splits in the store."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from udict.api.answers.scoring import score_combined
from udict.api.answers.witnesses import Witnesses
from udict.api.dictionaries.pairs import Names
from udict.api.home.home import Home
from udict.api.runs.stored import latest_with, load_run
from udict.api.selection.tests import TestChoice, chosen_tests, directed, tests_for
from udict.base.errors import UdictError
from udict.base.executors import as_finished, open_executor
from udict.base.languages import LanguagePair, language_pair
from udict.evaluation.scores import DEFAULT_KS, Score, Tests, Tile, score_tile, tiles
from udict.formats.writers.tables import table_format, write_table
from udict.operations.contract import Backend
from udict.operations.discovery import requested_backend
from udict.ranking.predicting import COMBINED
from udict_db.runs import Run

_MANY_DIRECTIONS = 12  # below this, one process on all cores is as fast as several
_PER_WORD_COLUMNS = {
    "source": str,
    "target": str,
    "word": str,
    "frequency_rank": int,
    "rank": int,
    "expected": str,
    "predicted": str,
}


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
    evidence: Names = (),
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
    The `retrieval` rule `combined` scores all the `evidence`, or the kinds named, and needs no run.
    Each query's result is written to the file `per_word`.
    Directions go to a Dask `scheduler`, or to `workers` local processes; None means one a core where they are many.
    """
    per_word_format = table_format(Path(per_word)) if per_word else None
    choice = TestChoice(dicts, dataset, split, test, langs, encoding, own_dataset)
    if retrieval == COMBINED or (evidence and not retrieval):
        witnesses = Witnesses(home, run, evidence, backend=backend)
        tests = directed(_tests_for_all_evidence(witnesses, choice), direction)
        scores = [score_combined(witnesses, pairs, link, ks) for link, pairs in tests.items()]
    elif evidence:
        raise UdictError(f"--evidence chooses what `combined` draws on, so it does not go with {retrieval}.")
    else:
        model = load_run(home, run or latest_with(home, langs), backend=backend, cache=False)
        rule = model.rule(retrieval)
        if retrieval and rule != retrieval:
            home.reporter.say(f"The run {model.record.run} has no ranker, so it answers by {rule}")
        tests = directed(tests_for(home, model, choice), direction)
        scores = _score_all(home, Tile(model, tests, rule, ks), backend, workers, scheduler)
    for reason in dict.fromkeys(score.unaligned for score in scores if score.unaligned):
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


def _tests_for_all_evidence(witnesses: Witnesses, choice: TestChoice) -> Tests:
    named = language_pair(choice.langs, witnesses.languages) if choice.langs else None
    witnesses.require(named or ())
    model = witnesses.model(*named) if named else witnesses.latest_model()
    languages = named or (
        witnesses.companions(None, "--langs") if model or choice.test else sorted(witnesses.languages)
    )
    return chosen_tests(
        witnesses.home, choice, languages, model.vectors if model else {}, model.record.origins if model else None
    )
