"""`udict dataset`."""

from __future__ import annotations

from typing import Any

import click

import udict
from udict.base.text import percent
from udict.cli import data, output, root

COUNT = click.IntRange(0)


@root.main.group()
def dataset() -> None:
    """Make and inspect named splits into training, validation and test pairs."""


@dataset.command()
@click.argument("name")
@root.langs("eng,ita", "Held-out words are those of each pair's earlier language.")
@root.dicts
@click.option("--dataset", "sets", multiple=True, metavar="NAME", help="Draw on another data set; may be repeated.")
@data.score_rule
@data.min_score
@click.option("--size", type=COUNT, metavar="N", help="Training pairs, commonest first. Default: all.")
@click.option("--validation-size", type=COUNT, metavar="N", help="Words. Default: a tenth, at most 1000.")
@click.option(
    "--test-size", type=COUNT, metavar="N", help="Words. Default: the sources' own split, else a fifth, at most 1500."
)
@click.option(
    "--bins", callback=root.whole_numbers, metavar="0,5000,20000", help="Draw test words evenly from these ranks."
)
@click.option(
    "--translations",
    type=click.Choice(["all", "commonest", "single"]),
    default="all",
    help="Train on all of a word's translations (the default), its commonest, or only on words with a single one.",
)
@click.option("--single-test", is_flag=True, help="Test only words with a single translation.")
@click.option("--exclude", type=root.PATH, metavar="FILE", help="Words to leave out, one a line.")
@click.option("--exclude-trained", multiple=True, metavar="NAME", help="Leave out this data set's training words.")
@root.vectors
@root.seed
@root.with_home
def create(home: udict.Home, name: str, **options: Any) -> None:
    """Split one dictionary, or a union of them. Sizes are per language pair."""
    output.line(f"Data set {name}: {'made' if udict.create_dataset(home, name, **options) else 'already there'}")
    _show_sizes(udict.dataset_stats(home, name, vectors=options["vectors"]))


@dataset.command("list")
@root.as_json
@root.with_home
def list_datasets(home: udict.Home, as_json: bool) -> None:
    """List the data sets."""
    recipes = udict.list_datasets(home)
    if as_json:
        output.print_json([{"name": name} | recipe for name, recipe in recipes.items()])
        return
    output.table(
        ["Data set", "Languages", "From", ">Seed"],
        (
            [name, ", ".join(r["languages"]), ", ".join(r["dictionaries"] + r["sets"]) or "all", r["seed"]]
            for name, r in recipes.items()
        ),
    )


@dataset.command()
@click.argument("name", required=False)
@root.dicts
@root.langs("eng,ita", "Default: all that it has.", required=False)
@data.score_rule
@root.vectors
@root.as_json
@root.with_home
def stats(home: udict.Home, langs: str | None, as_json: bool, **options: Any) -> None:
    """Count a data set or a dictionary: sizes, overlap, coverage, why words have no vector, and scores."""
    found = udict.dataset_stats(home, langs=langs or (), **options)
    if as_json:
        output.print_json(found)
        return
    _show_sizes(found)
    overlap = [
        [_link(pair), splits, *_by_language(counts)] for pair in found for splits, counts in pair["overlap"].items()
    ]
    misses = [
        [_link(pair), split, lang, *reasons.values()]
        for pair in found
        for split, counts in pair["splits"].items()
        for lang, reasons in counts.get("misses", {}).items()
    ]
    scores = [[_link(pair), score, count] for pair in found for score, count in pair["scores"].items()]
    for title, headings, rows in (
        ("Words in two splits", ["Splits", ">First language", ">Second language"], overlap),
        (
            "Words without a vector as written",
            ["Split", "Language", ">Case (matched)", ">Cut-off", ">Phrase", ">Bound stem", ">Absent"],
            misses,
        ),
        ("Scores", [">Score", ">Pairs"], scores),
    ):
        if rows:
            output.line()
            output.table(["Languages", *headings], rows, title)


def _link(pair: dict[str, Any]) -> str:
    return f"{pair['source']}-{pair['target']}"


def _by_language(counts: dict[str, int]) -> list[str]:
    return [f"{count:,} {lang}" for lang, count in counts.items()]


def _show_sizes(found: list[dict[str, Any]]) -> None:
    counted = ("identical", "duplicates", "punctuated")
    output.table(
        ["Split", ">Pairs", ">Words", ">Words", *(f">{name.title()}" for name in counted), ">Usable", ">Coverage"],
        (
            [
                split,
                counts["pairs"],
                *_by_language(counts["words"]),
                *(counts[name] for name in counted),
                *([counts["usable"], percent(counts["coverage"])] if "usable" in counts else ["", ""]),
            ]
            for pair in found
            for split, counts in pair["splits"].items()
        ),
    )
