"""The evidence `encoder`: a pretrained model gives a word and its translation nearly the same encoding."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import udict
from udict_encoder import checkpoints
from udict_encoder.encodings import Encodings
from udict_encoder.index import MISSING, Vocabulary, index_name, write_index
from udict_encoder.search import NEAREST, Search

if TYPE_CHECKING:
    from udict_encoder.engine import Engine

_PROPOSED = 12


class Encoder(udict.Evidence):
    def prepare(self, choice: str, words: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        from filelock import FileLock

        reporter = self.knowledge.reporter
        checkpoint = checkpoints.fetch(choice, reporter, offline=self.knowledge.offline)
        index = index_name(checkpoint.revision, words)
        folder = self.folder / checkpoint.revision
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not (folder / index).exists():
                encodings = Encodings(folder / "encodings")
                encodings.complete(words, checkpoint, reporter)
                with reporter.task("Indexing the encodings"):
                    write_index(folder / index, words, encodings)
        counts = {lang: len(own) for lang, own in words.items()}
        return {"model": checkpoint.name, "revision": checkpoint.revision, "words": counts, "index": index}

    def covers(self, source: str, target: str) -> bool:
        return bool(self.prepared and {source, target} <= self.prepared["words"].keys() and self._index)

    def lacks(self, source: str, target: str) -> str:
        return f"no run has encoded both: `udict train --langs {source},{target} --encoder sentence-transformers/LaBSE`"

    def propose(self, question: udict.Question) -> list[list[str]]:
        search = question.once(self._search)
        best = search.found[:, : max(_PROPOSED, question.k)]
        words = iter(search.target.words(best.ravel()))
        proposals = [[next(words) for _ in own] for own in best]
        return [own if is_encoded else [] for own, is_encoded in zip(proposals, search.is_encoded, strict=True)]

    def features(self, question: udict.Question, candidates: udict.Candidates) -> dict[str, np.ndarray]:
        search = question.once(self._search)
        texts, places = candidates.distinct
        return search.features(candidates.queries, search.target.find(texts)[places])

    def explain(self, question: udict.Question, query: int, candidate: str) -> dict[str, Any]:
        search = question.once(self._search)
        pair = np.array([query]), search.target.find([candidate])
        cosine = float(search.cosines(*pair)[0])
        place = min(int(search.places(*pair)[0]) + 1, NEAREST)
        because = f"its encoding is number {place} by closeness to the word's, at cosine {cosine:.2f}"
        return {"because": because, "cosine": round(cosine, 4), "model": self.prepared["model"]}

    def _search(self, question: udict.Question) -> Search:
        assert self._index and self.knowledge.model
        source, target = (Vocabulary(self._index, lang) for lang in (question.source, question.target))
        rows = source.find(question.words)
        queries = np.where((rows != MISSING)[:, None], source.matrix[rows], 0)
        unknown = np.flatnonzero(rows == MISSING).tolist()
        new = [place for place in unknown if any(map(str.isalpha, question.words[place]))]
        if new and self._engine:
            queries[new] = source.project(self._engine.encode([question.words[place] for place in new]))
        ranks = np.where(rows == MISSING, len(source), rows)
        return Search.of(self.knowledge.model.backend, target, queries, ranks, question.k)

    @cached_property
    def _index(self) -> Path | None:
        folder = self.folder / Path(self.prepared["revision"]).name / Path(self.prepared["index"]).name
        if not folder.is_dir():
            self.knowledge.reporter.warn(f"the run's encodings are not in this home's cache; {self._remedy}")
        return folder if folder.is_dir() else None

    @cached_property
    def _engine(self) -> "Engine | None":
        try:
            if checkpoint := checkpoints.find_again(self.prepared["model"], self.prepared["revision"]):
                from udict_encoder.engine import loaded

                return loaded(checkpoint)
            cause = f"the model {self.prepared['model']} is gone or has changed; {self._remedy}"
        except ImportError as error:
            cause = f"{error.name} is not installed; install it with pip"
        except udict.UdictError as error:
            cause = str(error)
        self.knowledge.reporter.warn(f"the encoder answers only for the words that it has encoded, since {cause}")
        return None

    @property
    def _remedy(self) -> str:
        model = self.prepared["model"]
        exact = model if Path(model).is_absolute() else f"{model}@{self.prepared['revision']}"
        return f"run `udict train` again with --encoder {exact}"
