"""The verdicts, with the accepted pairs as one more dictionary, so that whatever reads dictionaries reads them."""

from pathlib import Path

from sqlalchemy import Connection

from udict.api.dictionaries.cached_graphs import discard_all, in_cache, kept_or_made, names_in
from udict.api.home.home import Home
from udict.base.files import checksum
from udict.data.verdicts import ACCEPTED, Verdicts
from udict.graph import Graph
from udict.graph.storage import FORMAT
from udict_db import verdicts
from udict_db.dictionaries import Dictionary

KIND = "verdicts"
_ID = 2**30  # past those of all stored dictionaries


def read_verdicts(connection: Connection) -> Verdicts:
    standing = verdicts.current(connection).values()
    return Verdicts((found.pair[:2], found.pair[2:], found.is_accepted) for found in standing)


def accepted_dictionary(home: Home, judged: Verdicts) -> tuple[Dictionary, Graph]:
    name = checksum([ascii((FORMAT, judged.accepted)).encode()])[:32]

    def write(folder: Path) -> None:
        from udict.data.lexicon import Lexicon, Meaning, Source
        from udict.graph.build import write_graph

        write_graph(Lexicon.of([Source(ACCEPTED, group=0)], map(Meaning, judged.accepted)), folder)

    def opened(folder: Path) -> Graph:
        discard_all(folder, names_in(folder) - {name})
        return kept_or_made(folder / name, write, Graph)

    graph = in_cache(home, KIND, opened)
    return Dictionary(_ID, ACCEPTED, KIND, None, name, None, None, name, tuple(graph.languages)), graph
