"""Reading translation pairs out of the dictionaries."""

from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from udict.api.dictionaries.shelf import Shelf, open_shelf
from udict.api.home.home import Home
from udict.api.home.stored_languages import stored_languages
from udict.base.errors import unknown
from udict.base.languages import LanguagePair, language_pair, languages
from udict.data.scores import direct_scores, two_hop_scores
from udict.data.splits import SOURCE_SPLITS

Names = str | Iterable[str]


def pairs(
    home: Home,
    langs: Names,
    *,
    dicts: Names = (),
    score: str = "sum",
    min_score: float | None = None,
    split: str | None = None,
    via: Names = (),
) -> pa.Table:
    """Every pair of two languages, with or without vectors, best first.

    The columns are first, second, score and derived, which marks the pairs that only two hops through a language
    of `via` give.
    """
    stored = stored_languages(home)
    link = language_pair(langs, stored)
    if split not in (None, *SOURCE_SPLITS):
        raise unknown("split", str(split), SOURCE_SPLITS)
    pivots = [lang for lang in languages(via, among=stored) if lang not in link]
    with open_shelf(home, as_list(dicts)) as shelf:
        shelf.require([*link, *pivots])
        table = scored_pairs(shelf, link, pivots, [split] if split else SOURCE_SPLITS, score)
    return table if min_score is None else table.filter(pc.field("score") >= min_score)


def scored_pairs(
    shelf: Shelf,
    link: LanguagePair,
    pivots: Sequence[str] = (),
    splits: Collection[str] = SOURCE_SPLITS,
    score: str = "sum",
) -> pa.Table:
    """The table of `pairs`, from a shelf that is open."""
    direct = direct_scores(shelf.attested(link, splits), score)
    derived = shelf.unrejected(two_hop_scores(shelf.hops(link, pivots, splits)), link)
    if pivots:
        derived = derived.join(direct.select(["first", "second"]), ["first", "second"], join_type="left anti")
        shelf.home.reporter.say(f"{len(direct):,} direct pairs, and {len(derived):,} more through {', '.join(pivots)}")
    parts = [part.append_column("derived", pa.repeat(part is derived, len(part))) for part in (direct, derived)]
    return pa.concat_tables(parts).sort_by([("score", "descending"), ("first", "ascending"), ("second", "ascending")])


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
