"""Finding plugins through entry points. A plugin is imported only when it is asked for."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from udict.base.errors import UdictError, unknown


@cache
def declared(kind: str) -> list[EntryPoint]:
    """The entry points of the group for a kind of plugin. udict's own come first, and so keep their names."""
    group = "udict.evidence" if kind == "evidence" else f"udict.{kind}s"
    return sorted(entry_points(group=group), key=lambda entry: (owner(entry) != "udict", owner(entry)))


def owner(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def names(kind: str) -> list[str]:
    return sorted({entry.name for entry in declared(kind)})


def unusable(kind: str, name: str, error: BaseException) -> UdictError:
    """The error for a plugin that imports, but of which no instance can be made."""
    cause = str(error).rstrip(".") or repr(error)
    return UdictError(f"The {kind} '{name}' cannot be used: {cause}; mend or upgrade its plugin.")


def version(kind: str, name: str) -> str:
    """The version of the package that a plugin comes from."""
    package = _entry(kind, name).dist
    return package.version if package else ""


def _entry(kind: str, name: str) -> EntryPoint:
    entry = next((entry for entry in declared(kind) if entry.name == name), None)
    if entry is None:
        raise unknown(kind, name, names(kind), "udict is not installed, so install it with pip")
    return entry


def load[Plugin](kind: str, name: str, base: type[Plugin]) -> type[Plugin]:
    entry = _entry(kind, name)
    try:
        plugin = entry.load()
    except (Exception, SystemExit) as error:
        raise UdictError(f"The {kind} '{name}' of {owner(entry)} fails to import: {error!r}.") from error
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise UdictError(f"The {kind} '{name}' of {owner(entry)} is not a subclass of {base.__name__}.")
    return plugin
