"""Finding a model, in a folder or on the Hugging Face hub, and making sure that loading it runs none of its code."""

import hashlib
import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import udict

# Weights in any other form are never fetched, since PyTorch's own are pickles.
_FILES = ("*.safetensors", "*.json", "*.txt", "*.model")
_OTHER_FORMS = ("onnx/*", "openvino/*")
_MODULES = ("Transformer", "Pooling", "Dense", "Normalize")
_WITH_WEIGHTS = ("Transformer", "Dense")
_RECOMMENDED = "sentence-transformers/LaBSE"


@dataclass(frozen=True)
class Checkpoint:
    name: str  # on the hub, or the path of a folder
    revision: str  # the hub's commit, or a checksum of the folder's files
    folder: Path


def fetch(name: str, reporter: udict.Reporter, *, offline: bool) -> Checkpoint:
    """A name on the hub may end in @REVISION."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        _check(folder, name)
        return Checkpoint(str(folder.resolve()), _checksum(folder), folder)
    if folder.exists() or name.startswith((".", "/", "~")):
        raise udict.UdictError(f"There is no folder {name}; give a model's, or a name on the hub like {_RECOMMENDED}.")
    repository, _, revision = name.partition("@")
    found = _cached(repository, revision or None)
    if found is None and offline:
        raise udict.UdictError(f"The encoder {name} has not been downloaded; leave out --offline, or give its folder.")
    found = found or _downloaded(repository, revision or None, reporter)
    _check(found, name)
    return Checkpoint(repository, found.name, found)


def find_again(name: str, revision: str) -> Checkpoint | None:
    """The very model that a run used, if it is on this machine. Nothing is downloaded."""
    if Path(name).is_absolute():
        folder = Path(name) if Path(name).is_dir() and _checksum(Path(name)) == revision else None
    else:
        folder = _cached(name, revision)
    if folder is None:
        return None
    _check(folder, name)
    return Checkpoint(name, revision, folder)


def _cached(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        # It is fetched last, so a download that was cut off does not count.
        configuration = try_to_load_from_cache(repository, "config.json", revision=revision)
    except ValueError:
        raise udict.UdictError(f"--encoder needs a folder, or a name on the hub like {_RECOMMENDED}.") from None
    folder = Path(configuration).parent if isinstance(configuration, str) else None
    return folder if folder and any(folder.glob("*.safetensors")) else None


def _downloaded(repository: str, revision: str | None, reporter: udict.Reporter) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, list_repo_files

    try:
        files = list(filter(_is_wanted, list_repo_files(repository, revision=revision)))
        if "config.json" not in files or not any(name.endswith(".safetensors") for name in files):
            raise _without_safetensors(repository)
        sizes = (get_hf_file_metadata(hf_hub_url(repository, name, revision=revision)).size or 0 for name in files)
        reporter.say(f"Downloading {repository}: {sum(sizes) / 1e6:,.0f} MB")
        for name in sorted(files, key=lambda name: name == "config.json"):
            path = hf_hub_download(repository, name, revision=revision)
    except udict.UdictError:
        raise
    except Exception as error:  # the hub's client passes on those of its own HTTP library
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise udict.UdictError(f"Cannot download the encoder {repository} ({cause}); check its name.") from None
    return Path(path).parent


def _is_wanted(file: str) -> bool:
    return any(fnmatch(file, pattern) for pattern in _FILES) and not any(fnmatch(file, other) for other in _OTHER_FORMS)


def _check(folder: Path, name: str) -> None:
    """A model's files name the classes that are to load them, so only those of the libraries themselves pass."""
    if not (folder / "config.json").is_file():
        raise udict.UdictError(f"{name} has no config.json, so it is no model for sentence-transformers.")
    try:
        for module in _json(folder / "modules.json", [{"type": "sentence_transformers.Transformer", "path": ""}]):
            package, *_, kind = module["type"].split(".")
            own = folder / module["path"]
            settings = _json(own / "config.json", {})
            is_foreign = package != "sentence_transformers" or kind not in _MODULES or "auto_map" in settings
            if is_foreign or not settings.get("activation_function", "torch.nn.").startswith(("torch.nn.", "gelu")):
                raise udict.UdictError(f"The encoder {name} needs code of its own, and udict runs none.")
            if kind in _WITH_WEIGHTS and not any(own.glob("model*.safetensors")):
                raise _without_safetensors(name)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise udict.UdictError(f"The settings of the encoder {name} are damaged ({error!r}).") from None


def _without_safetensors(name: str) -> udict.UdictError:
    return udict.UdictError(f"The encoder {name} lacks weights as safetensors, the only form that udict loads.")


def _json(path: Path, default: Any) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else default


def _checksum(folder: Path) -> str:
    whole = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and _is_wanted(name) and not name.startswith("."):
            with file.open("rb") as stream:
                whole.update(name.encode(errors="replace") + hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:40]
