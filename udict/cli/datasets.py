"""`udict dataset`."""

from __future__ import annotations

from typing import Any

import click

import udict
from udict.cli import output, root, score_tables

COUNT = click.IntRange(0)
_WORDS_OF_EACH = (">Words, first\nlanguage", ">Words, second\nlanguage")
Statistics = list[dict[str, Any]]  # by language pair, as `udict.dataset_stats` gives them


@root.main.group()
def dataset() -> None:
    """Make and inspect named splits into training, validation and test pairs."""


@dataset.command()
@click.argument("name")
@root.langs("eng,ita", "Held-out words are those of each pair's earlier language.")
@root.dicts
@click.option("--dataset", "sets", multiple=True, metavar="NAME", help="Draw on another data set; may be repeated.")
@root.score_rule
@root.min_score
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
    is_new = udict.create_dataset(home, name, **options)
    output.line(f"Data set {name}: {'made' if is_new else 'already there'}")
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
@root.score_rule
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
    _show_oddities(found)
    _show_overlap(found)
    _show_misses(found)
    _show_scores(found)


def _show_sizes(found: Statistics) -> None:
    rows = []
    for link, split, counts in _splits(found):
        covered = [counts["usable"], output.share(counts["coverage"])] if "usable" in counts else ["", ""]
        rows.append([link, split, counts["pairs"], *counts["words"].values(), *covered])
    output.table(["Languages", "Split", ">Pairs", *_WORDS_OF_EACH, ">With\nvectors", ">Coverage"], rows)
    output.notes(score_tables.COVERAGE)


def _show_oddities(found: Statistics) -> None:
    rows = [
        [link, split, counts["identical"], counts["duplicates"], counts["punctuated"]]
        for link, split, counts in _splits(found)
    ]
    headings = ["Split", ">Same word on\nboth sides", ">Repeated, ignoring\nletter case", ">A word ends\nin , ; or :"]
    _section("Pairs that may need a look", headings, rows)


def _show_overlap(found: Statistics) -> None:
    rows = [[_link(pair), splits, *counts.values()] for pair in found for splits, counts in pair["overlap"].items()]
    _section("Words that are in two splits", ["Splits", *_WORDS_OF_EACH], rows)


def _show_misses(found: Statistics) -> None:
    rows = [
        [link, split, lang, *reasons.values()]
        for link, split, counts in _splits(found)
        for lang, reasons in counts.get("misses", {}).items()
    ]
    headings = ["Split", "Language", ">Other case", ">Cut off", ">Phrase", ">Bound stem", ">Absent"]
    _section(
        "Words without a vector as written",
        headings,
        rows,
        "Other case: the vectors have it in another letter case, which is used.",
        "Cut off: it lies past the --limit at which the vector file was read.",
        "Bound stem: it starts or ends with a hyphen.",
    )


def _show_scores(found: Statistics) -> None:
    rows = [[_link(pair), score, count] for pair in found for score, count in pair["scores"].items()]
    note = "Score: higher with more and better sources; a plain list gives each pair 1."
    _section("Pairs by score", [">Score", ">Pairs"], rows, note)


def _section(title: str, headings: list[str], rows: list[list[Any]], *notes: str) -> None:
    if rows:
        output.line()
        output.table(["Languages", *headings], rows, title)
        output.notes(*notes)


def _splits(found: Statistics) -> list[tuple[str, str, dict[str, Any]]]:
    return [(_link(pair), split, counts) for pair in found for split, counts in pair["splits"].items()]


def _link(pair: dict[str, Any]) -> str:
    return f"{pair['source']}-{pair['target']}"
