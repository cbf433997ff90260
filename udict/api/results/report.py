"""One self-contained HTML page on some runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from udict.api.home.home import Home
from udict.api.results import figures
from udict.api.results.compare import Comparison, compare_runs
from udict.api.runs.stored import load_run, show_run
from udict.base.errors import UdictError, excerpt
from udict.base.files import new_file
from udict.base.languages import LanguagePair
from udict.base.text import cell, percent, plain
from udict.data.vectors import MISSING
from udict.evaluation.scores import Answer, Score
from udict.formats.writers.formats import PAGES, output_format
from udict.methods.base import Metric
from udict.model.model import Model
from udict.model.record import HeldOutScore
from udict.model.verdict import Verdict

_SAMPLE_WORDS = 12
_SAMPLE_ERRORS = 15
_DRAWN_LANGUAGES = 6
_COMMON_WORDS = 3000  # among which the sample is drawn


@dataclass(frozen=True)
class _Training:
    """What the page takes from a run's record."""

    held_out: dict[LanguagePair, HeldOutScore]
    by_epoch: bool

    @classmethod
    def of(cls, model: Model) -> "_Training":
        record = model.record
        held_out = {}
        for source, target in permutations(model.languages, 2):
            if found := (record.validation or {}).get(f"{source}-{target}"):
                held_out[source, target] = found
        return cls(held_out, "epochs" in record.settings)


class _Standing(NamedTuple):
    """The verdict on one language."""

    language: str
    state: str  # aligned, unaligned or unchecked
    partners: list[str]  # the languages that it is translated to and from
    cause: str  # of a failure, with what would help
    held_out: HeldOutScore | None


class _Figure(NamedTuple):
    title: str
    note: str
    svg: str
    wide: bool = False


class _Section(NamedTuple):
    run: str
    standings: list[_Standing]
    figures: list[_Figure]
    errors: list[tuple[str, Answer]]  # each with its direction


def report(
    home: Home, runs: str | Sequence[str] = (), *, output: str | Path, words: Sequence[str] = (), **test: Any
) -> None:
    """Write the page for `runs`, by default the latest. `words` are drawn; `test` is as for `evaluate`."""
    output_format(Path(output), PAGES)  # refuses a name that promises anything else
    comparison = compare_runs(home, [runs] if isinstance(runs, str) else runs or [None], **test)
    sections = [
        _section(home, run, scores, words) for run, scores in zip(comparison.runs, comparison.scores, strict=True)
    ]
    page = _template().render(comparison=comparison, score_rows=_score_rows(comparison), sections=sections)
    with new_file(Path(output)) as stream:
        stream.write(page.encode())


def _template() -> jinja2.Template:
    # Whatever is not markup already loses its control codes, and is then escaped.
    environment = jinja2.Environment(
        autoescape=True, finalize=lambda value: value if hasattr(value, "__html__") else plain(value)
    )
    environment.filters |= {"percent": lambda share: f"{percent(share)}%", "thousands": "{:,}".format, "cell": cell}
    return environment.from_string(files("udict.api.results").joinpath("report.html").read_text(encoding="utf-8"))


def _score_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """Direction by direction, so that the runs stand side by side."""
    rows: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for run, scores, differences in zip(comparison.runs, comparison.scores, [[], *comparison.differences], strict=True):
        changes = {(change.source, change.target): change for change in differences}
        for score in scores:
            link = score.source, score.target
            rows.setdefault(link, []).append({"run": run, "score": score, "difference": changes.get(link)})
    return [row for group in rows.values() for row in group]


def _section(home: Home, run: str, scores: Sequence[Score], words: Sequence[str]) -> _Section:
    model = load_run(home, run)
    metrics = show_run(home, run.partition("@")[0]).metrics
    training = _Training.of(model)
    standings = [_standing(lang, model.languages, model.verdict, training.held_out) for lang in model.languages]
    drawn = [
        _word_map(model, words),
        *_accuracy_figures(model, scores, training),
        *_training_figures(model, metrics, training),
    ]
    return _Section(run, standings, drawn, _sample_errors(scores))


def _standing(
    lang: str, languages: Sequence[str], verdict: Verdict, held_out: Mapping[LanguagePair, HeldOutScore]
) -> _Standing:
    partners = [other for other in languages if other != lang and not verdict.refusal(lang, other)]
    is_unaligned = lang in verdict.reasons or not partners
    # A sound language is not marked down for a partner's failure, and a failed one shows the score that failed.
    judged = [other for other in languages if other != lang and (other in partners) != is_unaligned]
    score = _pooled([held_out[way] for other in judged for way in ((lang, other), (other, lang)) if way in held_out])
    if is_unaligned:
        state = "unaligned"
    elif lang in verdict.unchecked or not (verdict.groups or score):  # a checkpoint or an old run may have no verdict
        state = "unchecked"
    else:
        state = "aligned"
    cause = verdict.reasons.get(lang, "").partition(": ")[2]
    return _Standing(lang, state, partners, cause, score)


def _pooled(scores: Sequence[HeldOutScore]) -> HeldOutScore | None:
    words = sum(score.words for score in scores)
    if not words:
        return None
    p1 = sum(score.words * score.p1 for score in scores) / words
    p10 = sum(score.words * score.p10 for score in scores) / words
    return HeldOutScore(words, p1, p10)


def _word_map(model: Model, words: Sequence[str]) -> _Figure:
    svg = figures.word_map(model, _with_translations(model, words))
    return _Figure("Words and their best translations", "In the shared space, flattened to a plane.", svg, wide=True)


def _accuracy_figures(model: Model, scores: Sequence[Score], training: _Training) -> list[_Figure]:
    if scores:
        k = min(scores[0].precision)
        tested = {(score.source, score.target): score.precision[k] for score in scores}
        return [
            _Figure("Accuracy by direction", f"P@{k} on the test.", figures.heat_map(tested, model.languages)),
            _Figure("Accuracy by frequency", f"P@{k} on the test.", figures.by_frequency(scores)),
        ]
    if training.held_out:
        svg = figures.heat_map({way: score.p1 for way, score in training.held_out.items()}, model.languages)
        return [_Figure("Accuracy by direction", "First answers that are right, on held-out training words.", svg)]
    return []


def _training_figures(model: Model, metrics: Sequence[Metric], training: _Training) -> list[_Figure]:
    note = "Its singular values. Many below the dotted line mean that words have collapsed together."
    drawn = [_Figure("How much of each dimension a map keeps", note, figures.singular_values(model))]
    if metrics:
        svg = figures.curves(metrics, "epoch" if training.by_epoch else "step", wide=training.by_epoch)
        drawn.append(_Figure("Training", "What was measured along the way.", svg, wide=training.by_epoch))
    return drawn


def _sample_errors(scores: Sequence[Score]) -> list[tuple[str, Answer]]:
    """Evenly spread from common words to rare ones, in one direction of each language pair."""
    errors = [
        (f"{score.source}-{score.target}", answer)
        for score in scores[::2]
        for answer in score.answers
        if answer.rank != 1
    ]
    errors.sort(key=lambda error: error[1].frequency_rank or np.inf)
    return errors[:: math.ceil(len(errors) / _SAMPLE_ERRORS) or 1]


def _with_translations(model: Model, words: Sequence[str]) -> list[dict[str, str]]:
    """Each of the first language's `words`, or of a sample, with its best translations, by language."""
    first, *others = model.languages[:_DRAWN_LANGUAGES]
    vectors = model.vectors[first]
    unknown = [word for word, row in zip(words, vectors.find(words), strict=True) if row == MISSING]
    if unknown:
        raise UdictError(f"The model does not know {excerpt(unknown[0])} in {first}; choose other --words.")
    if not words:
        last = min(len(vectors), _COMMON_WORDS) - 1
        words = [vectors.words[row] for row in np.unique(np.linspace(last // 15, last, _SAMPLE_WORDS).astype(int))]
    others = [lang for lang in others if not model.verdict.refusal(first, lang)]
    best = {lang: model.translate(words, first, lang, 1) for lang in others}
    return [{first: word} | {lang: best[lang][number][0].word for lang in others} for number, word in enumerate(words)]
