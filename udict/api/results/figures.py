"""The report's figures, as SVG in which words stay text."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from udict.base.text import plain
from udict.evaluation.scores import Score
from udict.methods.base import Metric
from udict.methods.validation import SMALL_SINGULAR_VALUE
from udict.model.model import Model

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
_HALF_PAGE = (4.6, 3.2)  # inches
_PAGE_WIDTH = 9.4
_LABEL_SIZE = (0.11, 0.045)  # as shares of the spread of the points


def _as_svg[**Arguments](draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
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


def _legend(axes: Any, **place: Any) -> None:
    if 0 < len(axes.get_legend_handles_labels()[1]) <= _MOST_LEGEND_ENTRIES:
        axes.legend(fontsize=8, **place)


def _in_percent(axis: Any) -> None:
    """For an axis whose values are shares of 1."""
    axis.set_major_formatter(PercentFormatter(xmax=1))


@_as_svg
def curves(metrics: Sequence[Metric], step: str, *, wide: bool) -> Figure:
    names = [name for name in sorted({name for _, name, _, _ in metrics}) if not name.endswith(("P@5", "P@10"))]
    figure = Figure((max(3.1 * len(names), _PAGE_WIDTH), _HALF_PAGE[1]) if wide else _HALF_PAGE)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for subject in sorted({subject for _, found, subject, _ in metrics if found == name}):
            points = [(epoch, value) for epoch, *key, value in metrics if key == [name, subject]]
            axes.plot(*zip(*points, strict=True), marker=".", label=subject or None)
        axes.set(xlabel=step, title=name)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if "P@" in name:
            _in_percent(axes.yaxis)
        _legend(axes)
    return figure


@_as_svg
def singular_values(model: Model) -> Figure:
    figure = Figure(_HALF_PAGE)
    axes = figure.subplots()
    for lang, matrix in model.maps.items():
        values = np.linalg.svd(matrix.astype(float), compute_uv=False)
        axes.semilogy(np.arange(1, len(values) + 1), np.maximum(values / (values[0] or 1), 1e-6), label=lang)
    axes.axhline(SMALL_SINGULAR_VALUE, color="grey", linestyle=":", linewidth=1)
    axes.set(xlabel="dimension, strongest first", ylabel="share of the strongest")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.yaxis.set_minor_formatter("")
    _legend(axes)
    return figure


@_as_svg
def heat_map(shares: Mapping[tuple[str, str], float], languages: Sequence[str]) -> Figure:
    count = len(languages)
    figure = Figure(np.maximum(_HALF_PAGE, (0.55 * count, 0.3 * count)).tolist())
    axes = figure.subplots()
    table = np.ma.masked_invalid([[shares.get((a, b), np.nan) for b in languages] for a in languages])
    axes.pcolormesh(table, cmap="Blues", vmin=0, vmax=1)
    for (source, target), share in shares.items():
        place = languages.index(target) + 0.5, languages.index(source) + 0.5
        axes.text(*place, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.55 else "black")
    ticks = np.arange(count) + 0.5
    axes.set(xticks=ticks, xticklabels=languages, yticks=ticks, yticklabels=languages, xlabel="to", ylabel="from")
    axes.invert_yaxis()
    return figure


@_as_svg
def by_frequency(scores: Sequence[Score]) -> Figure:
    figure = Figure(_HALF_PAGE)
    axes = figure.subplots()
    for score in scores:
        k = min(score.precision)
        bins = score.by_frequency()
        ranks = [part["ranks"] for part in bins]
        axes.plot(ranks, [part[f"p{k}"] for part in bins], marker="o", label=f"{score.source}-{score.target}")
    axes.set(xlabel="the word's rank, commonest first", ylim=(0, 1.03))
    _in_percent(axes.yaxis)
    _legend(axes, loc="upper left", bbox_to_anchor=(1, 1))  # the lines may lie anywhere inside
    return figure


@_as_svg
def word_map(model: Model, groups: Sequence[Mapping[str, str]]) -> Figure:
    """Each group is a word and its translations, by language."""
    members = [(lang, word) for group in groups for lang, word in group.items()]
    points = _on_a_plane(model, members)
    label_size = np.ptp(points, axis=0) * _LABEL_SIZE + 1e-9
    places = _label_places(points, [len(group) for group in groups], label_size)

    figure = Figure((_PAGE_WIDTH, 5))
    axes = figure.subplots()
    leader = {"arrowstyle": "-", "color": "#ccc", "relpos": (0, 0.5)}
    for number, (lang, word) in enumerate(members):
        colour = f"C{model.languages.index(lang) % 10}"
        axes.plot(*points[number], "o", color=colour, markersize=4, label=lang if number < len(groups[0]) else None)
        axes.annotate(
            plain(word)[:30], points[number], tuple(places[number]), color=colour, va="center", arrowprops=leader
        )
    axes.update_datalim([*places, *(place + label_size * (1, 0) for place in places)])
    axes.autoscale_view()
    axes.set_axis_off()
    figure.legend(loc="outside upper left", ncols=10)
    return figure


def _on_a_plane(model: Model, members: Sequence[tuple[str, str]]) -> np.ndarray:
    """(words, 2): each language's word, in the plane of the greatest spread."""
    rows = np.vstack(
        [model.backend.to_host(model.shared_rows(lang, model.vectors[lang].find([word]))) for lang, word in members]
    )
    centred = np.pad(rows - rows.mean(axis=0), ((0, 1), (0, 1)))  # so that one word, or one dimension, spans a plane
    plane = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    return centred[:-1] @ plane.T


def _label_places(points: np.ndarray, group_sizes: Sequence[int], label_size: np.ndarray) -> list[np.ndarray]:
    """Translations lie almost on one spot, so a group's labels are stacked beside it and moved down past others."""
    places: list[np.ndarray] = []
    for group in np.split(points, np.cumsum(group_sizes)[:-1]):
        top = np.array([group[:, 0].max(), group[:, 1].mean()]) + label_size * (0.15, 1)
        stack = top - np.outer(np.arange(len(group)), label_size * (0, 1))
        while any((np.abs(stack - other) < label_size * (0.99, 1.4)).all(axis=1).any() for other in places):
            stack = stack - label_size * (0, 0.5)
        places += list(stack)
    return places
