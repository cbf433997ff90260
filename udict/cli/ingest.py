"""`udict ingest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.errors import UdictError
from udict.base.text import plain
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.api.ingest.outcomes import IngestedDictionary, IngestedText, IngestedVectors
    from udict.api.ingest.reader import Option

_LISTED_LANGUAGES = 20


class _Readers(click.Group):
    """One command for each reader, made when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from udict.base import plugins

        return plugins.names("reader")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from udict.api.ingest.reader import get_reader

        if cmd_name not in self.list_commands(ctx):
            return None
        try:
            reader = get_reader(cmd_name)
        except UdictError as error:  # the help still lists it, with its fault
            return _broken(cmd_name, error)

        @root.with_home
        def run(home: udict.Home, location: str | None, **options: Any) -> None:
            from udict.api.ingest.outcomes import IngestedText, IngestedVectors, IngestedVerdicts

            result = reader.ingest(home, location, **options)
            if isinstance(result, IngestedVectors):
                _show_vectors(result)
            elif isinstance(result, IngestedVerdicts):
                output.line(str(result))
            elif isinstance(result, IngestedText):
                _show_text(result)
            else:
                _show_dictionary(result)

        location = click.Argument(
            ["location"],
            required=not reader.location.startswith("["),
            metavar=reader.location,
            nargs=-1 if "..." in reader.location else 1,
        )
        return click.Command(
            cmd_name, callback=run, params=[location, *map(_option, reader.options)], help=reader.__doc__
        )


@root.main.group(cls=_Readers)
def ingest() -> None:
    """Add dictionaries, word vectors and texts."""


def _option(option: Option) -> click.Option:
    kind = option.type if isinstance(option.type, type) else click.Choice(option.type)
    details: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": kind, "metavar": option.metavar}
    if option.default is not None:
        details["default"] = option.default
    return click.Option([f"--{option.name}"], help=option.help, required=option.required, **details)


def _broken(name: str, error: UdictError) -> click.Command:
    def refuse() -> None:
        raise error

    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, settings, refuse, help=plain(error))


def _show_dictionary(result: IngestedDictionary) -> None:
    dictionary = result.dictionary
    count = len(dictionary.languages)
    languages = ", ".join(dictionary.languages) if count <= _LISTED_LANGUAGES else f"{count:,} languages"
    if not result.changed:
        output.line(f"Dictionary {dictionary.name}: already there, nothing changed")
    elif count < 2 and dictionary.kind != "pairs":
        output.line(f"Dictionary {dictionary.name}: remembered; `udict train` loads its languages from it")
    else:
        changes = f"; {result.added:,} added, {result.removed:,} removed" if dictionary.kind == "pairs" else ""
        output.line(f"Dictionary {dictionary.name} ({languages}): {result.meanings:,} entries read{changes}")
    for heading, text in (("Licence", dictionary.licence), ("Cite", dictionary.citation)):
        if text:
            output.line(f"{heading}: {text}")
    for vector_set in result.vectors:
        _show_vectors(vector_set)


def _show_text(result: IngestedText) -> None:
    text = result.text
    state = "" if result.changed else "already there, "
    sizes = f"{text.sentences:,} sentences, {text.tokens:,} words, {text.words:,} distinct"
    output.line(f"Text {text.name} in {text.language}: {state}{sizes}")
    if result.shared:
        counts = ", ".join(f"{count:,} with {lang}" for lang, count in result.shared.items())
        output.line(f"Sentences shared, by {'id' if text.has_ids else 'line'}: {counts}")


def _show_vectors(result: IngestedVectors) -> None:
    found = result.vector_set
    state = "" if result.changed else "already there, "
    output.line(f"Vectors {found.name} of {found.language}: {state}{found.words:,} words, {found.width} dimensions")
    if not found.is_default:
        output.line(f"They are not the default; train on them with --vectors {found.language}={found.name}")
    if result.left_out:
        rows = ", ".join(f"{count:,} {reason}" for reason, count in result.left_out.items())
        remedy = "; if the file is not UTF-8, give --encoding" if "undecodable" in result.left_out else ""
        output.Terminal().warn(f"rows left out: {rows}{remedy}")
    for further in result.further:
        _show_vectors(further)
