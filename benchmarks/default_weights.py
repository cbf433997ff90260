"""Fit the combined ranker's default weights, on words from training lists. No test file is read.

    python -m benchmarks.default_weights --freedict DIR --large DIR --work DIR [--data DIR]

The tasks vary what there is: a dense graph or a sparse one, a run with a ranker, one without, or none.
It prints P@1 on the rarest of XLING's training words, which it keeps back, and writes the weights into the package.
`benchmarks.text_weights` then adds those of the evidence `text`.
"""

import argparse
import json
import zipfile
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

import udict
from benchmarks import ablation, inputs
from benchmarks.accuracy import MUSE
from benchmarks.combined import XLING
from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.shelf import open_shelf
from udict.evidence.base import Knowledge
from udict.evidence.discovery import open_evidence
from udict.formats.readers.pairs import read_pairs
from udict.formats.readers.vectors import read_vectors
from udict.graph.network import Network
from udict.graph.walks import best_of_each
from udict.ranking.combiner import DEFAULT_WEIGHTS, Combiner
from udict.ranking.fitting import fit_combiner
from udict.ranking.teaching import lessons

FOR_MAPS, FOR_LESSONS, KEPT_BACK = slice(2500), slice(2500, 4200), slice(4200, None)  # of XLING's 5,000 pairs
FROM_FINNISH = {"bul": "bg", "ind": "id", "lit": "lt", "tur": "tr"}
SPARSE = ["fin-eng", "eng-bul", "eng-ind", "fin-ita", "ita-tur", "ita-rus", "fin-nld", "nld-lit"]
UNITS = 24


class Tasks:
    def __init__(self, options):
        self.options = options
        self.xling = {link: self.read(f"xling/yacle.train.freq.5k.{code}.tsv", link) for link, code in XLING.items()}
        self.muse = {link: self.read(f"muse/{code}.0-5000.txt", link) for link, code in MUSE.items()}
        files = {tuple(file.stem.split("-")): file for file in sorted(options.freedict.glob("*.tsv"))}
        self.dense = self.network("dense", files)
        self.sparse = self.network("sparse", {link: file for link, file in files.items() if file.stem in SPARSE})
        own = {link: options.data / f"muse/{code}.0-5000.txt" for link, code in MUSE.items()}
        self.lists = self.network("lists", own)
        self.star = self.network("star", {link: file for link, file in own.items() if "eng" in link})

    def read(self, file, link):
        return read_pairs(self.options.data / file, link).pairs

    def network(self, name, files):
        with udict.Home(self.options.work / name, db="", offline=True) as home:
            if not home.path.exists():
                for link, file in files.items():
                    udict.ingest_pairs(home, file, langs=link, name=name)
            with open_shelf(home) as shelf:
                return open_network(shelf)

    def model(self, name, pairs, method="joint"):
        folder = self.options.work / f"{name}-{method}"
        if not folder.exists():
            vectors = {lang: self.vectors(lang) for link in pairs for lang in link}
            udict.fit(vectors, pairs, method=method).save(folder)
        return udict.load(folder)

    def vectors(self, lang):
        if lang in ("fin", "rus"):
            return read_vectors(self.options.large / f"{lang}.vec", 100_000).vectors
        return read_vectors(self.options.data / f"vectors/{lang}.vec.gz").vectors

    def without_a_run(self):
        for link, pairs in self.xling.items():
            yield from both_ways(self.dense, None, link, pairs[FOR_LESSONS], 1000)
        # XLING's lists are translations of the same English words, row by row.
        rows = [(*a, *b) for a, b in zip(*self.xling.values(), strict=True)][FOR_LESSONS]
        for link, (a, b) in {("eng", "rus"): (0, 3), ("ita", "fin"): (1, 2)}.items():
            yield from both_ways(self.dense, None, link, [(row[a], row[b]) for row in rows], 600)
        for link, pairs in self.muse.items():
            yield from taken(self.dense, None, link, pairs, 600)
        yield from both_ways(self.star, None, ("ita", "spa"), self.muse["ita", "spa"], 600)
        yield from taken(self.sparse, None, ("fin", "rus"), self.xling["fin", "rus"][FOR_LESSONS], 800)
        with zipfile.ZipFile(self.options.data / "panlex/fi-l2.zip") as archive:
            for lang, code in FROM_FINNISH.items():
                lines = archive.read(f"fi-{code}/fi-{code}.train.5000.cc.trans").decode().splitlines()
                for network in (self.dense, self.sparse):
                    yield from taken(network, None, ("fin", lang), [line.split("\t") for line in lines], 400)

    def with_a_run(self):
        for link, pairs in self.xling.items():
            for method, words in (("joint", 1700), ("spectral", 600)):
                model = self.model(XLING[link], {link: pairs[FOR_MAPS]}, method)
                yield from both_ways(self.dense, model, link, pairs[FOR_LESSONS], words)
                yield from taken(Network([]), model, link, pairs[FOR_LESSONS], words // 2)
        vectors = {lang: self.vectors(lang) for lang in ("eng", "ita", "spa")}
        training, validation = ablation.split(self.muse, vectors)
        for method, words in (("joint", 1000), ("spectral", 300)):
            model = self.model("muse", training, method)
            for link, pairs in validation.items():
                for network in (self.dense, self.lists, Network([])):
                    yield from taken(network, model, link, pairs, words)

    def with_a_predicted_step(self):
        """Spanish and Finnish have no vectors here, and only an English list."""
        english = ("eng", "ita")
        finnish = [(word, italian) for (_, italian), (word, _) in zip(*self.xling.values(), strict=True)]
        spanish_list = self.network("spanish", {("eng", "spa"): self.options.data / "muse/en-es.0-5000.txt"})
        finnish_list = self.network("finnish", {("fin", "eng"): self.options.freedict / "fin-eng.tsv"})
        for method, words in (("joint", 1200), ("spectral", 400)):
            model = self.model(XLING[english], {english: self.xling[english][FOR_MAPS]}, method)
            yield from both_ways(spanish_list, model, ("ita", "spa"), self.muse["ita", "spa"], words)
            yield from both_ways(finnish_list, model, ("fin", "ita"), finnish[FOR_LESSONS], words)

    def kept_back(self):
        for link, pairs in self.xling.items():
            for model in (None, self.model(XLING[link], {link: pairs[FOR_MAPS]})):
                words = len({word for word, _ in pairs[KEPT_BACK]})
                label = f"{'-'.join(link)}, {'a' if model else 'no'} run"
                yield label, words, list(taken(self.dense, model, link, pairs[KEPT_BACK], words))


def taken(network, model, link, pairs, words):
    return lessons(open_evidence(Knowledge(network, model), ["paths", "space"]), link, pairs, words)


def both_ways(network, model, link, pairs, words):
    yield from taken(network, model, link, pairs, words)
    yield from taken(network, model, link[::-1], [pair[::-1] for pair in pairs], words // 2)


def untrained(names, units=UNITS):
    rng = np.random.default_rng(0)
    first = 0.1 * rng.standard_normal((2 * len(names), 1 + units), "f")
    first[:, 0] = 0
    return Combiner(names, first, np.zeros(1 + units, "f"), 0.1 * rng.standard_normal(units, "f"))


def without(combiner, kind):
    """With no weights for one kind's features."""
    kept = np.array([not name.startswith(f"{kind}: ") for name in combiner.names])
    return replace(combiner, names=list(compress(combiner.names, kept)), first=combiner.first[kept.repeat(2)])


def summary(combiner, words, found):
    chances = []
    right = []
    for lesson in found:
        queries = lesson.pool.candidates.queries
        probabilities = combiner.probabilities(lesson.pool)
        best = best_of_each(queries, probabilities, 1)
        chances += probabilities[best].tolist()
        right += lesson.right[best].tolist()
    sure = np.array(right)[np.array(chances) >= 0.8]
    return f"P@1 {100 * sum(right) / words:.1f}; {len(sure)} of {words} at 0.8 and above, {sure.mean():.0%} right"


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=inputs.DEFAULT_DATA)
    parser.add_argument("--freedict", type=Path, required=True, help="a folder of lists such as fin-ita.tsv")
    parser.add_argument("--large", type=Path, required=True, help="a folder with fin.vec and rus.vec")
    parser.add_argument("--work", type=Path, required=True, help="a folder for homes and models, which are used again")
    return parser


if __name__ == "__main__":
    tasks = Tasks(arguments(__doc__).parse_args())
    every = [*tasks.without_a_run(), *tasks.with_a_run(), *tasks.with_a_predicted_step()]
    names = list(dict.fromkeys(name for lesson in every for name in lesson.pool.features))
    fitted = fit_combiner(untrained(names), every, firmness=10, passes=30, rate=0.01)
    for label, *kept in tasks.kept_back():
        print(f"{label}: {summary(fitted, *kept)}")
    DEFAULT_WEIGHTS.write_text(json.dumps(fitted.as_json(), separators=(",", ":")) + "\n")
