"""Reading translation pairs out of the dictionaries."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from udict.api.home import Home
from udict.api.ingest import SPLITS
from udict.api.ingest_panlex import load_languages
from udict.api.stored_languages import stored_languages
from udict.datasets.scores import attestation_table, direct_scores, two_hop_scores
from udict.errors import UdictError, unknown
from udict.languages import LanguagePair, language_pair, languages, suggest
from udict_db import dictionaries
from udict_db.dictionaries import Dictionary

Names = str | Iterable[str]
NO_DICTIONARY = "add one with `udict ingest panlex` or `udict ingest pairs`"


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
    if split not in (None, *SPLITS):
        raise unknown("split", str(split), SPLITS)
    dicts = as_list(dicts)
    pivots = [lang for lang in languages(via, among=stored) if lang not in link]
    load_missing(home, dicts, [*link, *pivots])
    with home.read() as connection:
        chosen = choose_dictionaries(connection, dicts)
        loaded = {lang for dictionary in chosen for lang in dictionary.languages}
        for lang in {*link, *pivots} - loaded:
            raise UdictError(f"No dictionary here has words of {lang}{suggest(lang, loaded) or f'; {NO_DICTIONARY}'}.")
        splits = [split] if split else SPLITS
        table = direct_scores(attested(connection, link, chosen, splits), score)
        derived = two_hop_scores(hops(connection, link, pivots, chosen, splits))
    derived = (
        derived.join(table.select(["first", "second"]), ["first", "second"], join_type="left anti")
        if pivots
        else derived
    )
    if pivots:
        home.reporter.say(f"{len(table):,} direct pairs, and {len(derived):,} more through {', '.join(pivots)}")
    table = pa.concat_tables(
        part.append_column("derived", pa.repeat(part is derived, len(part))) for part in (table, derived)
    )
    if min_score is not None:
        table = table.filter(pc.field("score") >= min_score)
    return table.sort_by([("score", "descending"), ("first", "ascending"), ("second", "ascending")])


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def choose_dictionaries(connection: Connection, names: Sequence[str]) -> list[Dictionary]:
    """The dictionaries named, or all."""
    known = dictionaries.every(connection)
    for name in names:
        if name not in known:
            raise unknown("dictionary", name, known, NO_DICTIONARY)
    return [known[name] for name in names or sorted(known)]


def load_missing(home: Home, names: Sequence[str], languages: Collection[str]) -> None:
    """Load languages from the snapshots behind the dictionaries named, or behind all."""
    with home.read() as connection:
        chosen = choose_dictionaries(connection, names)
    for dictionary in chosen:
        load_languages(home, dictionary, languages)


def attested(
    connection: Connection, link: LanguagePair, chosen: Iterable[Dictionary], splits: Collection[str] = SPLITS
) -> pa.Table:
    """Each source group's word for each pair, as `attestation_table` gives it."""
    ids = [dictionary.id for dictionary in chosen if set(link) <= set(dictionary.languages)]
    return attestation_table(dictionaries.attestations(connection, *link, ids, splits) if ids else ())


def hops(
    connection: Connection,
    link: LanguagePair,
    pivots: Iterable[str],
    chosen: Sequence[Dictionary],
    splits: Collection[str],
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """For each pivot, the attestations that lead to it from the first language, and from it to the second."""
    for pivot in pivots:
        if len(outward := attested(connection, (link[0], pivot), chosen, splits)):
            yield outward, attested(connection, (pivot, link[1]), chosen, splits)


def held_out_pairs(connection: Connection, chosen: Sequence[Dictionary]) -> dict[tuple[str, LanguagePair], pa.Table]:
    """The test splits, by dictionary name and (language of the queries, other language)."""
    owners = {dictionary.id: dictionary for dictionary in chosen}
    files = (file for file in dictionaries.files(connection, owners) if file.split == "test")
    links = dict.fromkeys((file.dictionary_id, (file.first_language, file.second_language)) for file in files)
    return {(owners[owner].name, link): attested(connection, link, [owners[owner]], ["test"]) for owner, link in links}
