"""`udict demo` and `udict backends`."""

import click

import udict
from udict.base.errors import UdictError
from udict.cli import output, root
from udict.cli.dictionary_entry import show_translations
from udict.cli.score_tables import show_scores


@root.main.command()
def demo() -> None:
    """Run the whole job on a bundled sample, offline, in a scratch folder."""
    result = udict.demo(output.Terminal())
    for heading, translations in (
        ("With no run, Swahili reaches Italian through its only list, an English one:", result.before),
        ("Swahili has no vectors. After training, a predicted step ends its paths:", result.after),
        ("Words that the model was not trained on, by its maps and ranker alone:", result.translations),
    ):
        output.lines(["", heading, ""])
        show_translations(translations)
    output.line()
    output.line("Scores on all test words of the sample's model-labelled word list:")
    output.line()
    show_scores(result.scores)


@root.main.group(invoke_without_command=True)
@root.as_json
@click.pass_context
def backends(context: click.Context, as_json: bool) -> None:
    """List the backends, and why any cannot be used."""
    if context.invoked_subcommand:
        return
    found = udict.list_backends()
    if as_json:
        output.print_json([vars(status) for status in found])
        return
    output.table(
        ["Backend", "Available", "Package", "Device or reason"],
        ([s.name, "yes" if s.available else "no", s.package, s.device or s.reason] for s in found),
        wrap=True,
    )


@backends.command()
@click.argument("name", metavar="NAME[:DEVICE]")
@click.option("--only", default="", metavar="TEXT", help="Run only the checks whose names hold this text.")
@root.as_json
def check(name: str, only: str, as_json: bool) -> None:
    """Hold a backend to the NumPy reference, and time both."""
    from udict.testing.conformance import check_backend

    with output.Terminal().task(f"Checking {name}"):
        results = list(check_backend(name, only))
    if as_json:
        output.print_json([vars(result) for result in results])
    else:
        rows = (
            [result.name, _milliseconds(result.seconds), _milliseconds(result.numpy_seconds), result.reason or "passed"]
            for result in results
        )
        output.table(["Check", ">Time, ms", ">NumPy's, ms", "Result"], rows)
    if failed := sum(not result.passed for result in results):
        raise UdictError(f"The backend {name} fails {failed} of {len(results)} checks.")
    if not results:
        raise UdictError(f"No check has '{only}' in its name.")


def _milliseconds(seconds: float | None) -> str:
    return f"{1000 * seconds:.1f}" if seconds else ""
