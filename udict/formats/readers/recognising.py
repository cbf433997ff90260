"""Knowing a format by how its files begin, so that one given to the wrong command is told the right one."""

import re
from contextlib import suppress

import orjson

from udict.base.errors import bad_input

START_BYTES = 2**16
_XML_PROLOGUE = rb"\s*+(?>(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[[^\]]*+\])*+>)\s*+)*+"
_XML_ROOT = re.compile(_XML_PROLOGUE + rb"<(?:\w+:)?([\w.-]+)[\s>/]", re.DOTALL | re.IGNORECASE)
_ROOTS = {"tei": "tei", "tei.2": "tei", "teicorpus": "tei", "lift": "lift", "dictionary": "apertium"}
_WEB_ROOTS = ("html", "head", "error")
_PATTERNS = {
    "web": re.compile(rb"\A\s*<!doctype\s+html", re.IGNORECASE),
    "cedict": re.compile(rb"\A(?:#.*\n|\s)*+\S+ (?:\S+ )?\[[^\]\n]+\] /.*/\s*$", re.MULTILINE),
    "wordnet": re.compile(rb"\A(?:#.*\n|\s)*+[0-9]{8}-[nvars]\t"),
    "toolbox": re.compile(rb"\A(?:\\_.*\n|\s)*+\\lx "),
    "vectors": re.compile(rb"\A(?:[0-9]+ [0-9]+\s*\n)?\S+(?: -?[0-9]*\.[0-9][-0-9e]*){4}"),
}
_TITLES = {
    "tei": "a TEI dictionary",
    "lift": "a LIFT dictionary",
    "apertium": "an Apertium dictionary",
    "wiktextract": "Wiktextract's JSON Lines",
    "vectors": "a file of word vectors",
}
_WITHOUT_READER = {
    "web": "a web page, probably an error page; download the file again",
    "xml": "XML of a kind that udict does not read; convert it to a table, to TEI or to LIFT",
    "cedict": "in CC-CEDICT's format, which udict does not read; convert it to a table",
    "wordnet": "a WordNet tab file, which has one language; join two of them on their synsets into a table",
    "toolbox": "a Toolbox (MDF) dictionary; export it as LIFT, and run `udict ingest lift`",
}


def format_of(start: bytes) -> str | None:
    """The name of a reader or a key of _WITHOUT_READER. None for anything else, such as a table."""
    start = start[:START_BYTES].removeprefix(b"\xef\xbb\xbf")
    if found := _XML_ROOT.match(start):
        root = found[1].decode().lower()
        if root in _WEB_ROOTS or root in _ROOTS or start.lstrip().startswith(b"<?xml"):
            return "web" if root in _WEB_ROOTS else _ROOTS.get(root, "xml")
    if _is_wiktextract(start):
        return "wiktextract"
    return next((name for name, pattern in _PATTERNS.items() if pattern.match(start)), None)


def refuse_other_format(start: bytes, name: str, *own: str) -> None:
    """Refuse a file that is known to be of another format than one's `own`."""
    found = format_of(start)
    if found in _TITLES and found not in own:
        raise bad_input(name, None, f"this is {_TITLES[found]}; read it with `udict ingest {found}`")
    if found in _WITHOUT_READER and found not in own:
        raise bad_input(name, 1, f"this is {_WITHOUT_READER[found]}")


def _is_wiktextract(start: bytes) -> bool:
    if not start.lstrip().startswith(b"{"):
        return False
    with suppress(orjson.JSONDecodeError):
        entry = orjson.loads(start.lstrip().partition(b"\n")[0])
        return "lang_code" in entry and isinstance(entry.get("senses") or entry.get("translations"), list)
    return any(key in start for key in (b'"glosses":', b'"head_templates":'))  # its first line is longer than `start`
