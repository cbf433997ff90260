"""Deciding what a file takes the place of in a dictionary, and taking that out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from udict.api.ingest.differences import Difference, difference
from udict.api.ingest.origins import Origin
from udict.data.lexicon import stored_label
from udict.data.volumes import AnyLexicon
from udict_db import claims, dictionaries
from udict_db.claims import Claim
from udict_db.dictionaries import Dictionary


@dataclass(frozen=True)
class Vacancy:
    """What making room for a lexicon came to."""

    is_stored: bool  # its content is there already, so nothing is to be added
    change: Difference | None  # from what the same source gave before, if that was anything else
    notes: list[str]  # on what stays, though the user may expect it to go


def make_room(connection: Connection, dictionary: Dictionary, lexicon: AnyLexicon, origin: Origin | None) -> Vacancy:
    """Let `origin` claim the lexicon's content, and delete what it gave before unless another place gives that too."""
    files = dictionaries.file_sources(connection, [dictionary.id])
    before = claims.claims_on(connection, dictionary)
    fresh = _claims_of(lexicon, origin)
    outdated = [claim for claim in before if origin and _is_same_source(claim, fresh[0])]
    namesakes: list[Claim] = []
    if origin and not outdated:
        namesakes = _namesakes(before, files, lexicon)
        outdated = _earlier_versions(connection, dictionary, namesakes, files, lexicon, origin)
    after = _exchange_claims(connection, dictionary, before, outdated, fresh)
    _cite_remaining_claims(connection, files, after)

    incoming = {(source.checksum, source.split) for source in lexicon.sources}
    is_stored = incoming <= {(file.checksum, file.split) for file in files}
    superseded = _checksums(outdated) - _checksums(fresh)
    change = None
    if outdated and (superseded or not is_stored):
        change = difference(_members(connection, dictionary, files, _checksums(outdated)), lexicon)

    unwanted = _checksums(outdated) - _checksums(after)
    if not is_stored:  # a lexicon is added whole, so its unchanged sources make way too
        unwanted |= _checksums(fresh)
    if ids := _ids(files, unwanted):
        claims.remove_sources(connection, dictionary, ids)

    strangers = [claim for claim in namesakes if claim not in outdated]
    copies = [claim for claim in after if claim.checksum in superseded]
    return Vacancy(is_stored, change, _notes_on_what_stays(strangers, copies))


def _exchange_claims(
    connection: Connection, dictionary: Dictionary, before: list[Claim], outdated: list[Claim], fresh: list[Claim]
) -> list[Claim]:
    """Returns all claims as they then stand. One that is both outdated and fresh keeps its age."""
    for claim in outdated:
        if claim not in fresh:
            claims.drop_claim(connection, dictionary, claim)
    for claim in fresh:
        if claim not in before:
            claims.add_claim(connection, dictionary, claim)
    return claims.claims_on(connection, dictionary)


def _notes_on_what_stays(strangers: Iterable[Claim], copies: Iterable[Claim]) -> list[str]:
    labels = sorted({claim.label for claim in strangers})
    places = sorted({claim.origin or claim.label for claim in copies})
    notes = [f"An older source named {label} stays, as it seems to be another file" for label in labels]
    return notes + [f"The earlier entries stay, as {place} gave them too" for place in places]


def _checksums(some: Iterable[Claim]) -> set[str]:
    return {claim.checksum for claim in some}


def _claims_of(lexicon: AnyLexicon, origin: Origin | None) -> list[Claim]:
    languages = " ".join(sorted(lexicon.languages()))
    place = origin.place if origin else ""
    reading = origin.reading if origin else None
    own = (
        Claim(str(source.checksum), stored_label(source.label), place, languages, reading) for source in lexicon.sources
    )
    return list(dict.fromkeys(own))


def _is_same_source(old: Claim, new: Claim) -> bool:
    # A plugin's file may name its own languages. If it is read in the same way and gives others, it was corrected.
    is_read_alike = new.reading is not None and old.reading == new.reading
    return old.origin == new.origin and (old.languages == new.languages or is_read_alike)


def _namesakes(all_claims: Iterable[Claim], files: Sequence[Row[Any]], lexicon: AnyLexicon) -> list[Claim]:
    """The claims of 0.1.0, which have no origin, on a source with a label and the columns of one of the lexicon's."""
    wanted = {(stored_label(source.label), frozenset(source.languages or [None])) for source in lexicon.sources}
    alike = {
        (file.checksum, file.label)
        for file in files
        if (file.label, frozenset([file.first_language, file.second_language])) in wanted
    }
    return [claim for claim in all_claims if claim.origin is None and (claim.checksum, claim.label) in alike]


def _earlier_versions(
    connection: Connection,
    dictionary: Dictionary,
    namesakes: Sequence[Claim],
    files: Sequence[Row[Any]],
    lexicon: AnyLexicon,
    origin: Origin,
) -> list[Claim]:
    """The namesakes that came from this file.

    A label is enough where it is a file's name, and only one source has it. Several may be versions of one file, or
    files of one name in different folders; then those count whose words are at least half in the lexicon.
    """
    if not namesakes:
        return []
    words = {word for volume in lexicon.volumes() for word in volume.words()}
    languages = lexicon.languages()
    checksums = _checksums(namesakes)
    is_named_after_file = any(
        source.languages or origin.place.endswith(stored_label(source.label)) for source in lexicon.sources
    )
    matching = set()
    for checksum in checksums:
        batches = _members(connection, dictionary, files, [checksum])
        old_words = {(row.language, row.text) for batch in batches for row in batch}
        old_languages = {language for language, _ in old_words}
        if not (old_languages <= languages or languages <= old_languages):
            continue
        if (len(checksums) == 1 and is_named_after_file) or 2 * len(old_words & words) >= len(old_words):
            matching.add(checksum)
    return [claim for claim in namesakes if claim.checksum in matching]


def _cite_remaining_claims(connection: Connection, files: Sequence[Row[Any]], all_claims: Iterable[Claim]) -> None:
    """Content that outlives the file it was first read from takes the label of a file that still holds it."""
    labels: dict[str, list[str]] = defaultdict(list)
    for claim in all_claims:
        labels[claim.checksum].append(claim.label)
    for file in files:
        if file.checksum in labels and file.label not in labels[file.checksum]:
            claims.relabel(connection, file.id, labels[file.checksum][0])


def _ids(files: Sequence[Row[Any]], checksums: Collection[str]) -> list[int]:
    return [file.id for file in files if file.checksum in checksums]


def _members(
    connection: Connection, dictionary: Dictionary, files: Sequence[Row[Any]], checksums: Collection[str]
) -> Iterable[Sequence[Any]]:
    return claims.members(connection, dictionary, _ids(files, checksums))
