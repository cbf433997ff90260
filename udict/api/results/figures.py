"""The report's figures, as SVG in which words stay text."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from udict.base.text import plain
from udict.evaluation.scores import Score
from udict.methods.base import Metric
from udict.methods.validation import SMALL_SINGULAR_VALUE
from udict.model.model import Model

Arguments = ParamSpec("Arguments")
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a word between dollar signs is a word
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
_MOST_LEGEND_ENTRIES = 12


def _as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        text = io.StringIO()
        # The browser draws the letters, so matplotlib's own font need not have them.
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
            draw(*args, **kwargs).savefig(
                text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
            )
        return re.sub(r"^.*?(?=<svg)", "", text.getvalue(), flags=re.DOTALL)

    return render


def _legend(axes: Any) -> None:
    if 0 < len(axes.get_legend_handles_labels()[1]) <= _MOST_LEGEND_ENTRIES:
        axes.legend(fontsize=8)


@_as_svg
def curves(metrics: Sequence[Metric], step: str, *, wide: bool) -> Figure:
    names = [name for name in sorted({name for _, name, _, _ in metrics}) if not name.endswith(("P@5", "P@10"))]
    figure = Figure((max(3.1 * len(names), 9.4) if wide else 4.6, 3.2))
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for subject in sorted({subject for _, found, subject, _ in metrics if found == name}):
            points = [(epoch, value) for epoch, *key, value in metrics if key == [name, subject]]
            axes.plot(*zip(*points, strict=True), marker=".", label=subject or None)
        axes.set(xlabel=step, title=name)
        _legend(axes)
    return figure


@_as_svg
def singular_values(model: Model) -> Figure:
    axes = (figure := Figure((4.6, 3.2))).subplots()
    for lang, matrix in model.maps.items():
        values = np.linalg.svd(matrix.astype(float), compute_uv=False)
        axes.semilogy(np.arange(1, len(values) + 1), np.maximum(values / (values[0] or 1), 1e-6), label=lang)
    axes.axhline(SMALL_SINGULAR_VALUE, color="grey", linestyle=":", linewidth=1)
    axes.set(xlabel="direction", ylabel="share of the largest")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    _legend(axes)
    return figure


@_as_svg
def heat_map(p1: Mapping[tuple[str, str], float], languages: Sequence[str]) -> Figure:
    axes = (figure := Figure((max(4.6, 0.4 * len(languages)), max(3.2, 0.3 * len(languages))))).subplots()
    table = np.ma.masked_invalid([[100 * p1.get((a, b), np.nan) for b in languages] for a in languages])
    figure.colorbar(axes.pcolormesh(table, cmap="Blues", vmin=0, vmax=100), label="P@1").solids.set_rasterized(False)  # type: ignore[union-attr]
    for (a, b), share in p1.items():
        place = languages.index(b) + 0.5, languages.index(a) + 0.5
        axes.text(*place, f"{100 * share:.0f}", ha="center", va="center", color="white" if share > 0.55 else "black")
    ticks = np.arange(len(languages)) + 0.5
    axes.set(xticks=ticks, xticklabels=languages, yticks=ticks, yticklabels=languages, xlabel="to", ylabel="from")
    axes.invert_yaxis()
    return figure


@_as_svg
def by_frequency(scores: Sequence[Score]) -> Figure:
    axes = (figure := Figure((4.6, 3.2))).subplots()
    for score in scores:
        k, bins = min(score.precision), score.by_frequency()
        axes.plot(
            [part["ranks"] for part in bins],
            [100 * part[f"p{k}"] for part in bins],
            marker="o",
            label=f"{score.source}-{score.target}",
        )
        axes.set(xlabel="rank of the query", ylabel=f"P@{k}", ylim=(0, 101))
    _legend(axes)
    return figure


@_as_svg
def word_map(model: Model, groups: Sequence[Mapping[str, str]]) -> Figure:
    """Each group is a word and its translations, by language. The plane is that of the greatest spread."""
    members = [(number, lang, word) for number, group in enumerate(groups) for lang, word in group.items()]
    rows = np.vstack(
        [model.backend.to_host(model.shared_rows(lang, model.vectors[lang].find([word]))) for _, lang, word in members]
    )
    rows = np.pad(rows - rows.mean(axis=0), ((0, 0), (0, 1)))
    points = rows @ np.linalg.svd(rows, full_matrices=False)[2][:2].T
    axes, owners = (figure := Figure((9.4, 5))).subplots(), np.array([number for number, _, _ in members])
    # Labels are stacked beside their group and moved down past others, since translations lie almost on one spot.
    cell, taken = np.ptp(points, axis=0) * (0.11, 0.04) + 1e-9, list[np.ndarray]()
    for point, (number, lang, word) in zip(points, members, strict=True):
        centre, colour = points[owners == number].mean(axis=0), f"C{model.languages.index(lang) % 10}"
        place = np.array([points[owners == number, 0].max(), centre[1]]) + cell * (0.15, 1)
        while any((np.abs(place - other) < cell * 0.99).all() for other in taken):
            place = place - cell * (0, 1)
        taken.append(place)
        axes.plot(*point, "o", color=colour, markersize=4, label=lang if not number else None)
        axes.annotate(
            plain(word)[:30],
            point,
            tuple(place),
            color=colour,
            va="center",
            arrowprops={"arrowstyle": "-", "color": "#ccc", "relpos": (0, 0.5)},
        )
    axes.update_datalim([*taken, *(place + cell * (1, 0) for place in taken)])
    axes.autoscale_view()
    axes.set_axis_off()
    figure.legend(loc="outside upper left", ncols=10)
    return figure
