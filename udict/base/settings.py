"""Filling a dataclass of settings from text or TOML, refusing what it does not know."""

import dataclasses
import math
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from udict.base.errors import UdictError, bad_input, excerpt

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def setting(default: Any, help: str, *, least: float = 0, most: float = math.inf) -> Any:
    """A dataclass field with its description and, for a number, its range."""
    return dataclasses.field(default=default, metadata={"help": help, "least": least, "most": most})


def configure[Settings](kind: type[Settings], values: Mapping[str, Any], owner: str) -> Settings:
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    types = get_type_hints(kind)
    checked = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in fields:
            raise UdictError(f"There is no setting {excerpt(key)} for {owner}; choose from {', '.join(fields)}.")
        try:
            checked[name] = _convert(value, types[name], fields[name].metadata)
        except ValueError as expected:
            raise UdictError(f"The setting {name} of {owner} must be {expected}, not {excerpt(str(value))}.") from None
    return kind(**checked)


def assignments(texts: Iterable[str]) -> dict[str, str]:
    values = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise UdictError(f"--set takes KEY=VALUE, as in --set epochs=100, not {excerpt(text)}.")
        values[key.strip()] = value.strip()
    return values


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise bad_input(path, None, f"it is not valid TOML: {error}") from None


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def _convert(value: Any, kind: Any, limits: Mapping[str, Any]) -> Any:
    """Raises ValueError with what was expected."""
    text = str(value).strip()
    if get_origin(kind) is Literal:
        choices = {str(choice): choice for choice in get_args(kind)}
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(map(repr, choices.values()))}")
        return choices[text.lower()]
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise ValueError("true or false")
        return _TRUTH[text.lower()]
    if kind in (int, float):
        return _number(text, kind, limits.get("least", -math.inf), limits.get("most", math.inf))
    return value


def _number(text: str, kind: type, least: float, most: float) -> Any:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isfinite(number) and least <= number <= most and (kind is float or number.is_integer()):
        return kind(number)
    expected = "a whole number" if kind is int else "a number"
    if math.isfinite(least):
        expected += f" from {least:g}"
    if math.isfinite(most):
        expected += f" to {most:g}"
    raise ValueError(expected)
