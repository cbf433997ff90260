"""Opening the installed kinds of evidence."""

from collections.abc import Sequence

from udict.base import plugins
from udict.base.errors import UdictError, unknown
from udict.base.progress import QUIET, Reporter
from udict.evidence.base import Evidence, Knowledge


def open_evidence(knowledge: Knowledge, names: Sequence[str] = (), reporter: Reporter = QUIET) -> list[Evidence]:
    """The kinds named, or all, with udict's own first. A broken plugin is passed over unless it was named."""
    installed = list(dict.fromkeys(entry.name for entry in plugins.declared("evidence")))
    if strangers := set(names) - set(installed):
        raise unknown("kind of evidence", min(strangers), installed, "udict is not installed, so install it with pip")
    for name in installed:
        try:
            knowledge.guessers.append(_opened(name, knowledge))
        except UdictError as error:
            if name in names:
                raise
            reporter.warn(str(error))
    return [kind for kind in knowledge.guessers if kind.name in names or not names]


def _opened(name: str, knowledge: Knowledge) -> Evidence:
    plugin = plugins.load("evidence", name, Evidence)  # type: ignore[type-abstract]
    try:
        kind = plugin(knowledge)
    except Exception as error:
        raise plugins.unusable("evidence", name, error) from error
    kind.name = name
    return kind
