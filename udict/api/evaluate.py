"""Scoring a run on a test file or on the test splits in the store."""

from collections.abc import Sequence
from pathlib import Path

from udict.api.home import Home
from udict.api.ingest import announce_pairs
from udict.api.pairs import Names, as_list, choose_dictionaries, held_out_pairs
from udict.api.runs import load_run
from udict.backend import Backend
from udict.errors import UdictError, unknown
from udict.evaluation import DEFAULT_KS, Score, score
from udict.languages import LanguagePair, language_pair
from udict.model import Model
from udict.readers.pairs import read_pairs
from udict_db.runs import Run

DIRECTIONS = {"forward": (1,), "backward": (-1,), "both": (1, -1)}
Tests = dict[LanguagePair, list[tuple[str, str]]]


def evaluate(
    home: Home,
    run: str | Run | None = None,
    *,
    dicts: Names = (),
    test: str | Path | None = None,
    langs: Names | None = None,
    direction: str = "both",
    retrieval: str | None = None,
    ks: Sequence[int] = DEFAULT_KS,
    backend: str | Backend = "auto",
    encoding: str | None = None,
) -> list[Score]:
    """Score a run, by default the latest, on the file `test` or on the test splits of `dicts`, by default all."""
    if direction not in DIRECTIONS:
        raise unknown("direction", direction, DIRECTIONS)
    model = load_run(home, run, backend=backend, cache=False)
    rule = model.rule(retrieval)
    if retrieval and rule != retrieval:
        home.reporter.say(f"The run {model.provenance['run']} has no ranker, so it answers by {rule}")
    tests = load_tests(home, model, as_list(dicts), test, langs, encoding)
    scores = []
    with home.reporter.task("Evaluating", len(tests) * len(DIRECTIONS[direction])) as advance:
        for link, pairs in tests.items():
            for step in DIRECTIONS[direction]:
                source, target = link[::step]
                ordered = pairs if step == 1 else [(b, a) for a, b in pairs]
                scores.append(score(model, ordered, source, target, retrieval=rule, ks=ks))
                advance(1)
    return scores


def load_tests(
    home: Home, model: Model, dicts: Sequence[str], test: str | Path | None, langs: Names | None, encoding: str | None
) -> Tests:
    if test and dicts:
        raise UdictError("Give only one of --test, --dict and --dataset.")
    if test and not langs and len(model.languages) > 2:
        raise UdictError("Name the languages of the test file's two columns, as in --langs eng,ita.")
    link = language_pair(langs or model.languages[:2])
    if langs or test:
        link = model.language(link[0]), model.language(link[1])
    if test:
        file = read_pairs(Path(test), link, encoding=encoding)
        announce_pairs(home, file, [model.vectors[lang] for lang in link])
        return {link: file.pairs}

    tests: Tests = {}
    with home.read() as connection:
        for (_, found), table in held_out_pairs(connection, choose_dictionaries(connection, dicts)).items():
            if set(found) <= set(link if langs else model.languages):
                first, second = table["first"].to_pylist(), table["second"].to_pylist()
                turn = found != link if langs else found[::-1] in tests
                pairs = zip(second, first, strict=True) if turn else zip(first, second, strict=True)
                tests.setdefault((found[1], found[0]) if turn else found, []).extend(pairs)
    if not tests:
        raise UdictError(
            f"No test split has two of the languages {', '.join(link if langs else model.languages)}; "
            "give a file with --test FILE --langs A,B, or add one with `udict ingest pairs --split test`."
        )
    return tests
