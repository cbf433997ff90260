"""Opening the installed kinds of evidence."""

from collections.abc import Sequence

from udict.base import plugins
from udict.base.errors import UdictError, unknown
from udict.base.progress import QUIET, Reporter
from udict.evidence.base import Evidence, Knowledge
from udict.model.model import Model


def open_evidence(knowledge: Knowledge, names: Sequence[str] = (), reporter: Reporter = QUIET) -> list[Evidence]:
    """The kinds named, or all, with udict's own first. A broken plugin is passed over unless it was named."""
    installed = list(dict.fromkeys(entry.name for entry in plugins.declared("evidence")))
    if "encoder" in set(names) - set(installed):
        raise UdictError(f"The evidence 'encoder' is a plugin; {how_to_install('encoder')}.")
    if strangers := set(names) - set(installed):
        raise unknown("kind of evidence", min(strangers), installed, "udict is not installed, so install it with pip")
    for name in sorted(prepared_kinds(knowledge.model) - set(installed)):
        reporter.warn(f"the run used the evidence '{name}', which is left out; {how_to_install(name)}")
    for name in installed:
        try:
            knowledge.guessers.append(_opened(name, knowledge))
        except UdictError as error:
            if name in names:
                raise
            reporter.warn(str(error))
    return [kind for kind in knowledge.guessers if kind.name in names or not names]


def prepared_kinds(model: Model | None) -> set[str]:
    return set(model.record.origins.evidence or ()) if model else set()


def how_to_install(name: str) -> str:
    if name == "encoder":
        return "install udict-encoder, with `pip install ./plugins/udict-encoder` in udict's repository"
    return "install its plugin"


def _opened(name: str, knowledge: Knowledge) -> Evidence:
    plugin = plugins.load("evidence", name, Evidence)  # type: ignore[type-abstract]
    try:
        kind = plugin(knowledge)
    except Exception as error:
        raise plugins.unusable("evidence", name, error) from error
    kind.name = name
    return kind
