"""PanLex's scores for translations, from the sources that attest them."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udict.base import limits
from udict.base.errors import unknown

ATTESTATIONS = pa.schema(
    {
        "first": pa.string(),
        "second": pa.string(),
        "dictionary": pa.int32(),
        "group": pa.int64(),
        "quality": pa.float64(),
    }
)
SCORED = pa.schema({"first": pa.string(), "second": pa.string(), "score": pa.float64()})
SCORE_RULES = ("sum", "max")


def attestation_table(batches: Iterable[Sequence[Sequence[Any]]]) -> pa.Table:
    """One row per pair and source group, with the best quality that the group gives it."""
    parts = (pa.record_batch(list(map(list, zip(*rows, strict=True))), schema=ATTESTATIONS) for rows in batches)
    return aggregate(pa.Table.from_batches(parts, ATTESTATIONS), ATTESTATIONS.names[:-1], "quality", "max", "quality")


def direct_scores(attestations: pa.Table, rule: str = "sum") -> pa.Table:
    """(first, second, score). PanLex's rule sums over the groups; the thesis takes the best single quality."""
    if rule not in SCORE_RULES:
        raise unknown("score rule", rule, SCORE_RULES)
    return aggregate(attestations, ["first", "second"], "quality", rule, "score")


def two_hop_scores(hops: Iterable[tuple[pa.Table, pa.Table]]) -> pa.Table:
    """(first, second, score) by PanLex's geometric rule, from each pivot language's attestations (a-x, x-b).

    A path needs two different source groups. It scores the root of the product of their qualities, and a pair's
    paths are added up and rounded.
    """
    paths = [SCORED.empty_table()]
    for outward, inward in hops:
        outward = outward.rename_columns(["first", "pivot", "dictionary 1", "group 1", "quality 1"])
        inward = inward.rename_columns(["pivot", "second", "dictionary 2", "group 2", "quality 2"])
        fan_in = aggregate(inward, ["pivot"], "second", "count", "count")
        fans = aggregate(outward, ["pivot"], "first", "count", "out").join(fan_in, "pivot", join_type="inner")
        # A pivot word with hundreds of translations on each side says nothing, at great cost.
        crowded = fans.filter(pc.field("out") * pc.field("count") > limits.PATHS_PER_PIVOT)["pivot"]
        outward = outward.filter(pc.invert(pc.is_in(outward["pivot"], crowded)))
        joined = outward.join(inward, "pivot", join_type="inner", use_threads=False)
        joined = joined.filter(
            (pc.field("dictionary 1") != pc.field("dictionary 2")) | (pc.field("group 1") != pc.field("group 2"))
        )
        strength = pc.sqrt(pc.max_element_wise(pc.multiply(joined["quality 1"], joined["quality 2"]), 0))
        paths.append(pa.table([joined["first"], joined["second"], strength], schema=SCORED))
    sums = aggregate(pa.concat_tables(paths), ["first", "second"], "score", "sum", "score")
    # A list's own scores may be fractions, which rounding would wipe out.
    rounded = pc.if_else(pc.less(sums["score"], 1), sums["score"], pc.round(sums["score"], round_mode="half_up"))
    return sums.set_column(2, "score", rounded)


def scored_table(pairs: Sequence[tuple[str, str, float]]) -> pa.Table:
    return pa.table([[pair[column] for pair in pairs] for column in range(3)], schema=SCORED)


def aggregate(table: pa.Table, keys: Sequence[str], column: str, function: str, name: str) -> pa.Table:
    grouped = table.group_by(list(keys), use_threads=False).aggregate([(column, function)])
    return grouped.select([*keys, f"{column}_{function}"]).rename_columns([*keys, name])
