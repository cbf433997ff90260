"""The accuracy of a dictionary from the New Testament, through the installed command.

    python -m benchmarks.text_accuracy [--data DIR] [--eflomal PROGRAM] [--only gatitos|muse|methods]

It prints Markdown. No setting was chosen on these figures.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import udict
from benchmarks import inputs, texts, timing
from benchmarks.combined import SURE
from benchmarks.peers import eflomal
from udict.api.home.stored_texts import open_library
from udict.data.words import fold

GATITOS = ("wol", "ewe", "dik", "quc")


class Trial:
    """A home with the English and Spanish texts and one more, and the listed pairs whose two words occur in them."""

    def __init__(self, data, folder, lang, pairs, third="spa"):
        self.home = udict.Home(tempfile.mkdtemp(dir=folder), db="", offline=True)
        self.link = ("eng", lang)
        texts.add_testaments(self.home, data, dict.fromkeys([*self.link, third]))
        self.library = open_library(self.home)
        self.listed = pairs
        self.test = texts.in_texts(self.library, self.link, pairs)

    def command(self, *arguments):
        return timing.udict(self.home.path, *arguments, memory=False).stdout

    def answers(self, pairs, *options):
        """For each word: the score of its first answer, and whether that is right. No answer is a wrong one."""
        expected = answers_of(pairs, self.link)
        words = self.home.path / "words.txt"
        words.write_text("\n".join(expected), encoding="utf-8")
        lines = self.command("translate", "--from", "eng", "--to", self.link[1], "--input", words, "--json", *options)
        found = []
        for answer in map(json.loads, lines.splitlines()):
            best = next(iter(answer["translations"]), {"word": "", "score": 0})
            found.append((best["score"], fold(best["word"], self.link[1]) in expected[answer["word"]]))
        return found

    def p1(self, pairs, *options):
        return 100 * np.mean([is_right for _, is_right in self.answers(pairs, *options)])

    def learn(self, pairs):
        udict.ingest_pairs(
            self.home, texts.write_pairs(self.home.path / "half.tsv", pairs), langs=self.link, name="list"
        )

    def train(self, *options):
        self.command("train", "--langs", ",".join(self.link), *options)


def answers_of(pairs, link):
    expected = defaultdict(set)
    for word, translation in pairs:
        expected[fold(word, link[0])].add(fold(translation, link[1]))
    return expected


def peer_p1(program, trial):
    """Each word's commonest link, of both directions."""
    counts = defaultdict(Counter)
    files = eflomal.write_sentences(trial.library, trial.link, trial.home.path)
    for word, translation in eflomal.links(program, *files):
        counts[word][translation] += 1
    expected = answers_of(trial.test, trial.link)
    return 100 * np.mean([max(counts[word], key=counts[word].get, default="") in own for word, own in expected.items()])


def scores(data, folder, lang, pairs, program=None):
    """Each half of the list is ingested in turn, and the other is scored, so every row has the same words."""
    trial = Trial(data, folder, lang, pairs)
    found = {"eflomal": peer_p1(program, trial)} if program else {}
    found["The texts alone"] = trial.p1(trial.test)
    right = defaultdict(list)
    for number in (0, 1):
        trial = Trial(data, folder, lang, pairs)
        test = texts.half(trial.test, 1 - number)
        trial.learn(texts.half(pairs, number))
        right["With the other half of the list"] += trial.answers(test)
        trial.train()
        right["And after `train`, with vectors from the texts"] += trial.answers(test)
    found |= {label: 100 * np.mean([is_right for _, is_right in own]) for label, own in right.items()}
    return len(answers_of(trial.test, trial.link)), found


def gatitos(options, folder):
    lists = {lang: texts.listed_pairs(options.data / f"gatitos/eng-{lang}.tsv") for lang in GATITOS}
    sizes, columns = zip(*(scores(options.data, folder, *own, options.eflomal) for own in lists.items()), strict=True)
    timing.print_heading("", *GATITOS, "Mean")
    timing.print_row("Words", *sizes, "")
    for label in columns[0]:
        row = [column[label] for column in columns]
        timing.print_row(label, *(f"{p1:.1f}" for p1 in (*row, np.mean(row))))


def muse_trial(options, folder):
    return Trial(options.data, folder, "spa", texts.listed_pairs(options.data / "muse/en-es.5000-6500.txt"), "spa")


def muse(options, folder):
    trial = muse_trial(options, folder)
    timing.print_heading("Test words", "Words", "P@1", "Sure", "Right when sure, %")
    in_english = texts.in_texts(trial.library, trial.link, trial.listed, (0,))
    for label, pairs in {"All": trial.listed, "In the English text": in_english}.items():
        answers = trial.answers(pairs)
        sure = [is_right for score, is_right in answers if score >= SURE]
        p1 = np.mean([is_right for _, is_right in answers])
        timing.print_row(label, f"{len(answers):,}", f"{100 * p1:.1f}", len(sure), f"{100 * np.mean(sure):.1f}")


def methods(options, folder):
    """From the two texts alone. The methods that map vectors learn from the confident alignments."""
    trial = muse_trial(options, folder)
    timing.print_heading(f"Method, on {len(answers_of(trial.test, trial.link))} words", "P@1")
    timing.print_row("The evidence `text`", f"{trial.p1(trial.test):.1f}")
    for method in ("multiskip", "joint", "spectral", "procrustes", "cca"):
        trial.train("--method", method)
        timing.print_row(f"`{method}`", f"{trial.p1(trial.test, '--retrieval', 'csls', '--no-lookup'):.1f}")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (gatitos, muse, methods)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=inputs.DEFAULT_DATA)
    parser.add_argument("--eflomal", type=Path, help="the program eflomal-align, to score it too")
    parser.add_argument("--only", choices=tables)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [given.only] if given.only else tables:
            tables[name](given, Path(scratch))
