"""Which format an output gets, so that no file's name promises what it does not hold."""

import re
from collections.abc import Mapping
from pathlib import Path

from udict.base.errors import UdictError, unknown
from udict.base.files import check_writable, is_stream

Formats = Mapping[str, tuple[str, ...]]
"""Each format with the suffixes that suit it. Where the name does not decide, the first that suits is taken."""

TABLES: Formats = {
    "tsv": (".tsv", ".tab", ".txt"),
    "csv": (".csv", ".txt"),
    "jsonl": (".jsonl", ".ndjson", ".txt"),
    "parquet": (".parquet", ".pq"),
}
DICTIONARIES: Formats = {
    **TABLES,
    "xlsx": (".xlsx",),
    "html": (".html", ".htm"),
    "ifo": (".ifo",),
    "lift": (".lift",),
    "tei": (".tei", ".xml"),
}
VECTORS: Formats = {
    "text": (".vec", ".txt", ".emb", ".w2v", ".vectors"),
    "binary": (".bin", ".w2v"),
    "npy": (".npy",),
    "projector": (".tsv", ".txt"),
}
PAGES: Formats = {"html": (".html", ".htm", ".txt")}

_WRITTEN_BY_OTHERS = {
    "archives": "7z br bz2 dz gz lz4 lzma rar tar tgz xz zip zst",
    "dictionaries": "anki2 apkg bgl dic dict dsl idx ifo lift mdx mo po sfm slob tbx tei tmx xdxf xlf xliff",
    "documents": "doc docx epub jpeg jpg md mobi odt pdf png rtf svg tex xhtml",
    "data": "arrow avro db feather json ods orc rdf sql sqlite sqlite3 toml ttl xls xlsx xml yaml yml",
    "models": "ftz h5 hdf5 joblib kv magnitude mat npz onnx pickle pkl pt pth safetensors",
}
_KNOWN_SUFFIXES = {f".{name}" for names in _WRITTEN_BY_OTHERS.values() for name in names.split()}
_KNOWN_SUFFIXES |= {suffix for formats in (TABLES, VECTORS, PAGES) for own in formats.values() for suffix in own}
# Endings such as those of `words.2024`, `words.v2` and `words.eng-ita`, which promise nothing.
_NO_FORMAT = re.compile(r"|\.(v?[0-9]+|.*[^a-z0-9].*|dat|log|new|old|out|part|temp|tmp)")


def output_format(path: Path, formats: Formats, asked: str | None = None, *, may_compress: bool = False) -> str:
    """The format `asked`, or else the one that the name suggests. Call it before the work: it refuses a bad path.

    A suffix that udict does not know may well be some format's, so it passes only where a format is `asked` for.
    """
    if asked and asked not in formats:
        raise unknown("format", asked, formats)
    check_writable(path)
    suffix = (uncompressed(path) if may_compress else path).suffix.lower()
    offered = [asked] if asked else list(formats)
    for name in offered:
        if suffix in formats[name]:
            return name
    if _NO_FORMAT.fullmatch(suffix) or (asked and suffix not in _KNOWN_SUFFIXES):
        return offered[0]
    cause = f"does not name the format {asked}" if asked else "names no format that this output can have"
    suitable = " or ".join(formats[name][0] for name in offered)
    raise UdictError(f"Cannot write {path}: {suffix} {cause}; end the name in {suitable}, or give it no suffix.")


def uncompressed(path: Path) -> Path:
    """The name without its `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def check_folder_name(path: Path) -> None:
    """Refuse, for an output that is a folder, a path that stands for a stream or for a file of some format."""
    if is_stream(path):
        raise UdictError(f"Cannot write a folder to {path}; name a new or empty folder.")
    if path.suffix.lower() in _KNOWN_SUFFIXES and not path.is_dir():
        raise UdictError(f"Cannot write {path}: it would be a folder, not a {path.suffix} file; leave the suffix out.")
