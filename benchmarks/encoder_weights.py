"""Fit the default weights of the evidence `encoder`, on words from training lists. All other weights stay as they are.

    python -m benchmarks.encoder_weights --freedict DIR --large DIR --work DIR [--data DIR]

Run it after `benchmarks.default_weights`, with the same folders. It needs udict-encoder, and downloads two models.
It prints P@1 on the rarest of XLING's training words, which it keeps back, and writes the weights into the package.
"""

import json
from dataclasses import replace

import udict
from benchmarks import default_weights
from benchmarks.combined import XLING
from benchmarks.default_weights import FOR_LESSONS, FOR_MAPS, KEPT_BACK
from udict.api.selection.tests import turned
from udict.base.limits import ENCODED_WORDS
from udict.evidence.base import Knowledge
from udict.evidence.discovery import open_evidence
from udict.evidence.preparing import prepare_evidence
from udict.graph.network import Network
from udict.ranking.combiner import DEFAULT_WEIGHTS, default_combiner
from udict.ranking.fitting import fit_combiner
from udict.ranking.teaching import lessons
from udict.ranking.trust import measure_trust

LABSE = "sentence-transformers/LaBSE"
WEAKER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Tasks(default_weights.Tasks):
    def encoded(self, link, encoder, most):
        """A model of XLING's first pairs, and the same without its maps, each with the encoder's evidence."""
        model = self.model(XLING[link], {link: self.xling[link][FOR_MAPS]})
        knowledge = Knowledge(self.dense, offline=False, cache=self.options.work / "evidence")
        prepared = prepare_evidence(knowledge, {"encoder": encoder}, link, model.vectors, most)
        record = replace(model.record, origins=replace(model.record.origins, evidence=prepared))
        return [udict.Model.of(replace(model, record=record, maps=maps), model.backend) for maps in (model.maps, {})]

    def taught(self, network, model, link, pairs, words):
        knowledge = Knowledge(network, model, cache=self.options.work / "evidence")
        kinds = open_evidence(knowledge, ["paths", "space", "encoder"])
        known = self.xling.get(link) or turned(self.xling[link[::-1]])
        trust = measure_trust(kinds[-1], link, lambda asked: known[FOR_MAPS] if asked == link else ())[link]
        return list(lessons(kinds, link, pairs, words, {"encoder": trust}))

    def with_an_encoder(self):
        for link, pairs in self.xling.items():
            lists = [(link, pairs[FOR_LESSONS], 1), (link[::-1], turned(pairs[FOR_LESSONS]), 0.4)]
            if link in self.muse:
                trained = {word for word, _ in pairs[FOR_MAPS]}
                lists.append((link, [pair for pair in self.muse[link] if pair[0] not in trained], 0.6))
            for encoder, most, words in ((LABSE, ENCODED_WORDS, 1700), (WEAKER, 30_000, 500)):
                with_maps, without = self.encoded(link, encoder, most)
                for direction, own, share in lists:
                    for network in (self.dense, Network([])):
                        yield from self.taught(network, with_maps, direction, own, int(words * share))
                        yield from self.taught(network, without, direction, own, int(words * share / 3))

    def kept_back(self):
        for link, pairs in self.xling.items():
            words = len({word for word, _ in pairs[KEPT_BACK]})
            for maps, model in zip(("maps", "no maps"), self.encoded(link, LABSE, ENCODED_WORDS), strict=True):
                for graph, network in (("graph", self.dense), ("no graph", Network([]))):
                    label = f"{'-'.join(link)}, {maps}, {graph}"
                    yield label, words, self.taught(network, model, link, pairs[KEPT_BACK], words)


if __name__ == "__main__":
    tasks = Tasks(default_weights.arguments(__doc__).parse_args())
    start = default_weights.without(default_combiner(), "encoder")
    fitted = fit_combiner(start, list(tasks.with_an_encoder()), firmness=3, passes=80, rate=0.01, only_new=True)
    for label, *kept in tasks.kept_back():
        print(f"{label}: {default_weights.summary(fitted, *kept)}")
    DEFAULT_WEIGHTS.write_text(json.dumps(fitted.as_json(), separators=(",", ":")) + "\n")
