"""Fit the default weights of the evidence `text`, on Spanish and Swahili. All other weights stay as they are.

    python -m benchmarks.text_weights --tei DIR --freedict DIR --large DIR --work DIR [--data DIR]

Run it after `benchmarks.default_weights`, with the same folders. It reads neither GATITOS nor a test file of MUSE.
It prints P@1 on the words that it keeps back, and writes the weights from all words into the package.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from zlib import crc32

import udict
from benchmarks import ablation, default_weights, texts
from udict.api.home.stored_texts import open_library
from udict.api.selection.tests import turned
from udict.evidence.base import Knowledge
from udict.evidence.discovery import open_evidence
from udict.graph.headwords import stemmer
from udict.graph.network import Network
from udict.ranking.combiner import DEFAULT_WEIGHTS, default_combiner
from udict.ranking.fitting import fit_combiner
from udict.ranking.teaching import lessons

KEPT_BACK = 5  # one word in so many
ALL = 10_000  # words


class Tasks(default_weights.Tasks):
    def __init__(self, options):
        super().__init__(options)
        swahili = texts.freedict_pairs(options.tei / "eng-swh.tei")
        swahili += turned(texts.freedict_pairs(options.tei / "swh-eng.tei"))
        self.listed = {
            "MUSE": ("spa", self.muse["eng", "spa"]),
            "FreeDict's Spanish": ("spa", turned(texts.freedict_pairs(options.tei / "spa-eng.tei"))),
            "FreeDict's Swahili": ("swh", swahili),
        }
        self.library = cache(self._library)

    def _library(self, *groups):
        """Each group of languages has the New Testament under a name of its own."""
        with udict.Home(self.options.work / f"texts {' '.join(groups)}", db="", offline=True) as home:
            for group in groups:
                texts.add_testaments(home, self.options.data, group.split(","), name=group)
            return open_library(home)

    def directions(self):
        for name, (lang, pairs) in self.listed.items():
            yield name, ("eng", lang), pairs
            yield name, (lang, "eng"), turned(pairs)
            if name != "MUSE":
                yield f"{name} with inflected words", ("eng", lang), with_inflected(pairs, self.muse["eng", "spa"])

    def asked(self, name, link, pairs):
        """Only MUSE is full enough to teach when all candidates are wrong."""
        return texts.in_texts(self.library("eng,spa,swh"), link, pairs, (0,) if name == "MUSE" else (0, 1))

    def with_texts(self, is_wanted):
        """By label: the number of words, and their lessons."""
        for name, link, pairs in self.directions():
            asked = [pair for pair in self.asked(name, link, pairs) if is_wanted(pair[0])]
            label = f"{name}, {'-'.join(link)}"
            words = len({word for word, _ in asked})
            everything = self.library("eng,spa,swh")
            yield f"{label}, two texts", words, taught(self.library(",".join(sorted(link))), link, asked)
            yield f"{label}, three texts", words, taught(everything, link, asked)
            found = []
            for number in (0, 1):
                file = texts.write_pairs(self.options.work / "half.tsv", texts.half(pairs, number))
                network = self.network(f"half {number} of {label}", {link: file})
                found += taught(everything, link, texts.half(asked, 1 - number), network)
            yield f"{label}, three texts and the other half of the list", words, found

    def beside_other_evidence(self):
        library = self.library("eng,spa,swh")
        for name, link, pairs in self.directions():
            (third,) = {"eng", "spa", "swh"} - set(link)
            apart = self.library(*sorted(f"{lang},{third}" for lang in link))
            yield from taught(apart, link, self.asked(name, link, pairs), words=300)
            if "spa" in link:
                yield from taught(library, link, self.asked(name, link, pairs), self.dense, words=500)
            if name == "MUSE":  # also words of which the text has only other forms
                yield from taught(library, link, pairs, words=800)
        vectors = {lang: self.vectors(lang) for lang in ("eng", "ita", "spa")}
        training, validation = ablation.split(self.muse, vectors)
        for method in ("joint", "spectral"):
            model = self.model("muse", training, method)
            for link in (link for link in validation if set(link) == {"eng", "spa"}):
                for network in (self.dense, self.lists, Network([])):
                    yield from taught(library, link, validation[link], network, model)


def with_inflected(pairs, common):
    """People look up "walked" too, and a word list then gives them the dictionary's form, as it does for "walk"."""
    stem = stemmer("eng")
    by_stem = defaultdict(list)
    for word, translation in pairs:
        by_stem[stem(word)].append((word, translation))
    listed = {word for word, _ in pairs}
    forms = {word for word, _ in common if word not in listed and word.endswith(("s", "ed", "ing"))}
    inflected = {(form, own) for form in forms for word, own in by_stem[stem(form)] if form.startswith(word[:-1])}
    return sorted({*pairs, *inflected})


def taught(library, link, pairs, network=None, model=None, words=ALL):
    kinds = open_evidence(Knowledge(network or Network([]), model, library), ["paths", "space", "text"])
    return list(lessons(kinds, link, pairs, words))


def balanced(tasks):
    """Swahili has fewer words than Spanish, and stands for more languages, since it shares few words with English."""
    return [lesson for label, _, found in tasks for lesson in found * (3 if "swh" in label else 1)]


def is_kept_back(word):
    return crc32(word.encode(), 1) // 2 % KEPT_BACK == 0


def fitted_to(found):
    start = default_weights.without(default_combiner(), "text")
    return fit_combiner(start, found, firmness=10, passes=40, rate=0.005, only_new=True)


if __name__ == "__main__":
    parser = default_weights.arguments(__doc__)
    parser.add_argument("--tei", type=Path, required=True, help="a folder with FreeDict's spa-eng, eng-swh and swh-eng")
    tasks = Tasks(parser.parse_args())
    usual = [*balanced(tasks.with_texts(lambda word: not is_kept_back(word))), *tasks.beside_other_evidence()]
    kept_back = list(tasks.with_texts(is_kept_back))
    fitted = fitted_to(usual)
    for label, *kept in kept_back:
        print(f"{label}: {default_weights.summary(fitted, *kept)}")
    fitted = fitted_to([*usual, *balanced(kept_back)])
    DEFAULT_WEIGHTS.write_text(json.dumps(fitted.as_json(), separators=(",", ":")) + "\n")
