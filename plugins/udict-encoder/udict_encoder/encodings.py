"""The encodings of one model, kept in parts as they are made. No word is encoded twice, even after an interruption."""

import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np

import udict
from udict_encoder.checkpoints import Checkpoint

WORDS_PER_PART = 8192
_TRIAL_WORDS = 256


class Encodings:
    """A model does not know which language it is given, so a word that several languages have is kept once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def complete(self, words: Mapping[str, Sequence[str]], checkpoint: Checkpoint, reporter: udict.Reporter) -> None:
        """Encode those of each language's `words` that are not there yet."""
        known = {word for _, own in self._parts() for word in own}
        missing = [word for word in dict.fromkeys(word for own in words.values() for word in own) if word not in known]
        if not missing:
            return
        from udict_encoder.engine import loaded

        engine = loaded(checkpoint)
        trial = missing[:: -(-len(missing) // _TRIAL_WORDS)]
        engine.encode(trial[:8])  # the first call is slow
        started = time.perf_counter()
        self._add(trial, engine.encode(trial))
        minutes = (time.perf_counter() - started) / len(trial) * len(missing) / 60
        reporter.say(
            f"Encoding {len(missing):,} words in {engine.precision} on the {engine.device} takes about "
            f"{max(minutes, 1):,.0f} min; if you stop it, the same command goes on from there"
        )
        done = set(trial)
        missing = [word for word in missing if word not in done]
        with reporter.task("Encoding", len(missing)) as advance:
            for start in range(0, len(missing), WORDS_PER_PART):
                part = missing[start : start + WORDS_PER_PART]
                self._add(part, engine.encode(part, advance))

    def of(self, words: Sequence[str]) -> np.ndarray:
        """The rows of some distinct words, which must all be there."""
        places = {word: place for place, word in enumerate(words)}
        matrix = np.empty((0, 0), np.float32)
        for path, own in self._parts():
            wanted = np.array([places.get(word, -1) for word in own])
            if (wanted >= 0).any():
                with np.load(path) as part:
                    rows = part["rows"]
                matrix = matrix if matrix.size else np.zeros((len(words), rows.shape[1]), np.float32)
                matrix[wanted[wanted >= 0]] = rows[wanted >= 0]
        return matrix

    def _add(self, words: Sequence[str], rows: np.ndarray) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        unfinished = self._folder / "unfinished"
        with unfinished.open("wb") as stream:
            np.savez(stream, words=np.frombuffer("\0".join(words).encode(), np.uint8), rows=rows.astype(np.float16))
        unfinished.rename(self._folder / f"{uuid4().hex}.npz")

    def _parts(self) -> Iterator[tuple[Path, list[str]]]:
        for path in sorted(self._folder.glob("*.npz")):
            try:
                with np.load(path) as part:
                    words = part["words"].tobytes().decode().split("\0")
            except (ValueError, EOFError, KeyError, zipfile.BadZipFile):  # as after a power cut; it is made again
                path.unlink()
                continue
            yield path, words
