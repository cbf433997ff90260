"""The accuracy of a dictionary from the New Testament, through the installed command.

    python -m benchmarks.text_accuracy [--data DIR] [--eflomal PROGRAM] [--only gatitos|muse|methods]

It prints Markdown. The settings and the weights come from other lists, by `benchmarks.text_weights`.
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

    def expected(self, pairs):
        translations = defaultdict(set)
        for word, translation in pairs:
            translations[fold(word, "eng")].add(fold(translation, self.link[1]))
        return translations

    def answers(self, pairs, *options):
        """By word, if it has any: its first translation, and that one's score."""
        words = self.home.path / "words.txt"
        words.write_text("\n".join(self.expected(pairs)), encoding="utf-8")
        lines = self.command("translate", "--from", "eng", "--to", self.link[1], "--input", words, "--json", *options)
        firsts = [
            (found["word"], best) for found in map(json.loads, lines.splitlines()) for best in found["translations"][:1]
        ]
        return {word: (fold(best["word"], self.link[1]), best["score"]) for word, best in firsts}

    def p1(self, pairs, answers):
        """No answer is a wrong one."""
        return 100 * np.mean(
            [word in answers and answers[word][0] in own for word, own in self.expected(pairs).items()]
        )

    def learn(self, pairs):
        udict.ingest_pairs(
            self.home, texts.write_pairs(self.home.path / "half.tsv", pairs), langs=self.link, name="list"
        )

    def train(self, *options):
        self.command("train", "--langs", ",".join(self.link), *options)


def peer_answers(program, trial):
    """Each word's commonest link, of both directions."""
    counts = defaultdict(Counter)
    files = eflomal.write_sentences(trial.library, trial.link, trial.home.path)
    for word, translation in eflomal.links(program, *files):
        counts[word][translation] += 1
    return {word: (max(own, key=own.get), 1) for word, own in counts.items()}


def scores(data, folder, lang, pairs, program=None):
    """By test and by row. Each half of the list is ingested in turn, to answer the other."""
    trial = Trial(data, folder, lang, pairs)
    rows = defaultdict(dict)
    if program:
        rows["eflomal"] = peer_answers(program, trial)
    rows["The texts alone"] = trial.answers(trial.test)
    for number in (0, 1):
        trial = Trial(data, folder, lang, pairs)
        other_half = texts.half(trial.test, 1 - number)
        trial.learn(texts.half(pairs, number))
        rows["With the other half of the list"] |= trial.answers(other_half)
        trial.train()
        rows["And after `train`, with vectors from the texts"] |= trial.answers(other_half)
    tests = {
        "In shared verses": texts.in_shared_sentences(trial.library, trial.link, trial.test),
        "In the texts": trial.test,
    }
    return {
        name: {"Words": len(trial.expected(test))} | {label: trial.p1(test, found) for label, found in rows.items()}
        for name, test in tests.items()
    }


def gatitos(options, folder):
    lists = {lang: texts.listed_pairs(options.data / f"gatitos/eng-{lang}.tsv") for lang in GATITOS}
    columns = [scores(options.data, folder, lang, pairs, options.eflomal) for lang, pairs in lists.items()]
    for name, labels in columns[0].items():
        timing.print_heading(name, *GATITOS, "Mean")
        for label in labels:
            row = [column[name][label] for column in columns]
            cells = [*row, ""] if label == "Words" else [f"{p1:.1f}" for p1 in (*row, np.mean(row))]
            timing.print_row(label, *cells)


def muse_trial(options, folder):
    return Trial(options.data, folder, "spa", texts.listed_pairs(options.data / "muse/en-es.5000-6500.txt"), "spa")


def muse(options, folder):
    trial = muse_trial(options, folder)
    timing.print_heading("Test words", "Words", "P@1", "Sure", "Right when sure, %")
    in_english = texts.in_texts(trial.library, trial.link, trial.listed, (0,))
    answers = trial.answers(trial.listed)
    for label, pairs in {"All": trial.listed, "In the English text": in_english}.items():
        expected = trial.expected(pairs)
        sure = [best in expected[word] for word, (best, score) in answers.items() if score >= SURE and word in expected]
        shares = f"{trial.p1(pairs, answers):.1f}", len(sure), f"{100 * np.mean(sure):.1f}"
        timing.print_row(label, f"{len(expected):,}", *shares)


def methods(options, folder):
    """From the two texts alone. The methods that map vectors learn from the confident alignments."""
    trial = muse_trial(options, folder)
    timing.print_heading(f"Method, on {len(trial.expected(trial.test))} words", "P@1")
    timing.print_row("The evidence `text`", f"{trial.p1(trial.test, trial.answers(trial.test)):.1f}")
    for method in ("multiskip", "joint", "spectral", "procrustes", "cca"):
        trial.train("--method", method)
        answers = trial.answers(trial.test, "--retrieval", "csls", "--no-lookup")
        timing.print_row(f"`{method}`", f"{trial.p1(trial.test, answers):.1f}")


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
