"""PanLex's scores for translations, from the sources that attest them."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from udict.errors import unknown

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


def scored_table(pairs: Sequence[tuple[str, str, float]]) -> pa.Table:
    return pa.table([[pair[column] for pair in pairs] for column in range(3)], schema=SCORED)


def aggregate(table: pa.Table, keys: Sequence[str], column: str, function: str, name: str) -> pa.Table:
    grouped = table.group_by(list(keys), use_threads=False).aggregate([(column, function)])
    return grouped.select([*keys, f"{column}_{function}"]).rename_columns([*keys, name])
