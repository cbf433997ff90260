"""One self-contained HTML page on some runs."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from udict.api.home.home import Home
from udict.api.results import figures
from udict.api.results.compare import Comparison, compare_runs
from udict.api.runs.stored import load_run, show_run
from udict.base.errors import UdictError, excerpt
from udict.base.files import new_file
from udict.base.text import cell, percent, plain
from udict.data.vectors import MISSING
from udict.evaluation.scores import Score
from udict.formats.writers.formats import PAGES, output_format
from udict.model.model import Model

_SAMPLE_WORDS, _SAMPLE_ERRORS, _DRAWN_LANGUAGES = 12, 15, 6


def report(
    home: Home, runs: str | Sequence[str] = (), *, output: str | Path, words: Sequence[str] = (), **test: Any
) -> None:
    """Write the page for `runs`, by default the latest. `words` are drawn; `test` is as for `evaluate`."""
    output_format(Path(output), PAGES)  # refuses a name that promises anything else
    comparison = compare_runs(home, [runs] if isinstance(runs, str) else runs or [None], **test)
    # Whatever is not markup already loses its control codes, and is then escaped.
    environment = jinja2.Environment(
        autoescape=True, finalize=lambda value: value if hasattr(value, "__html__") else plain(value)
    )
    environment.filters |= {"percent": percent, "cell": cell}
    page = environment.from_string(
        files("udict.api.results").joinpath("report.html").read_text(encoding="utf-8")
    ).render(
        comparison=comparison,
        ks=next((list(scores[0].precision) for scores in comparison.scores if scores), []),
        score_rows=_score_rows(comparison),
        sections=[
            _section(home, run, scores, words) for run, scores in zip(comparison.runs, comparison.scores, strict=True)
        ],
    )
    with new_file(Path(output)) as stream:
        stream.write(page.encode())


def _score_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """Direction by direction, so that the runs stand side by side."""
    rows: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for run, scores, differences in zip(comparison.runs, comparison.scores, [[], *comparison.differences], strict=True):
        changes = {(change.source, change.target): change for change in differences}
        for score in scores:
            link = score.source, score.target
            rows.setdefault(link, []).append({"run": run, "score": score, "difference": changes.get(link)})
    return [row for group in rows.values() for row in group]


def _section(home: Home, run: str, scores: Sequence[Score], words: Sequence[str]) -> dict[str, Any]:
    model, metrics, drawn = load_run(home, run), show_run(home, run.partition("@")[0]).metrics, []

    def add(title: str, note: str, svg: str, *, wide: bool = False) -> None:
        drawn.append({"title": title, "note": note, "svg": svg, "wide": wide})

    add(
        "Words and their best translations",
        "in the shared space",
        figures.word_map(model, _groups(model, words)),
        wide=True,
    )
    if scores:
        k = min(scores[0].precision)
        add(
            "Directions",
            f"P@{k} on the test",
            figures.heat_map({(s.source, s.target): s.precision[k] for s in scores}, model.languages),
        )
        add("Accuracy by frequency", "on the test", figures.by_frequency(scores))
    elif held := model.provenance.get("validation"):
        validation = {
            (a, b): held[f"{a}-{b}"]["p1"] for a in model.languages for b in model.languages if f"{a}-{b}" in held
        }
        add("Directions", "P@1 on held-out training words", figures.heat_map(validation, model.languages))
    add("Singular values of the maps", "a collapse pulls them down", figures.singular_values(model))
    if metrics:
        by_epoch = "epochs" in model.provenance["settings"]
        add("Training", "", figures.curves(metrics, "epoch" if by_epoch else "step", wide=by_epoch), wide=by_epoch)
    errors = [(f"{s.source}-{s.target}", answer) for s in scores[::2] for answer in s.answers if answer.rank != 1]
    errors.sort(key=lambda error: error[1].frequency_rank)
    return {
        "run": run,
        "unaligned": list(model.verdict.reasons.values()),
        "figures": drawn,
        "errors": errors[:: -(-len(errors) // _SAMPLE_ERRORS) or 1],
    }


def _groups(model: Model, words: Sequence[str]) -> list[dict[str, str]]:
    first, *others = model.languages[:_DRAWN_LANGUAGES]
    vectors = model.vectors[first]
    for word, row in zip(words, vectors.find(words), strict=True):
        if row == MISSING:
            raise UdictError(f"{excerpt(word)} has no vector in {first}; choose other --words.")
    last = min(len(vectors), 3000) - 1
    words = words or [vectors.words[row] for row in np.unique(np.linspace(last // 15, last, _SAMPLE_WORDS).astype(int))]
    others = [lang for lang in others if not model.verdict.refusal(first, lang)]
    best = {lang: model.translate(words, first, lang, 1) for lang in others}
    return [{first: word} | {lang: best[lang][number][0].word for lang in others} for number, word in enumerate(words)]
