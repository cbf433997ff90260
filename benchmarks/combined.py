"""The accuracy of all the evidence on XLING's test files, through the installed command.

    python -m benchmarks.combined --freedict DIR --large DIR [--data DIR] [--work DIR]

It prints Markdown. No setting was chosen on these figures.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import udict
from benchmarks import inputs, timing
from udict.data.words import fold
from udict.formats.readers.pairs import read_pairs

XLING = {("eng", "ita"): "en-it", ("fin", "rus"): "fi-ru"}
SURE = 0.8


def sure_answers(home, link, pairs, **options):
    """For each test word whose best prediction has confidence 0.8 or above, whether that is right."""
    expected = defaultdict(set)
    for word, translation in pairs:
        expected[word].add(fold(translation, link[1]))
    found = udict.translate(home, list(expected), *link, k=1, **options)
    best = [(entry.word, guess) for entry in found for guess in entry.predicted]
    return [fold(guess.word, link[1]) in expected[word] for word, guess in best if guess.score >= SURE]


def print_row(home, link, test, evidence, has_run):
    arguments = ["eval", "--test", test, "--langs", ",".join(link), "--direction", "forward", "--retrieval", "combined"]
    (score,) = json.loads(timing.udict(home.path, *arguments, "--evidence", evidence, "--json").stdout)
    sure = sure_answers(home, link, read_pairs(test, link).pairs, evidence=evidence)
    shares = (score["p1"], score["p10"], len(sure) / score["queries"], sum(sure) / max(len(sure), 1))
    cells = ["-".join(link), "yes" if has_run else "no", evidence or "all", f"{score['queries']:,}"]
    timing.print_row(*cells, *(f"{100 * share:.1f}" for share in shares))


def main(options, folder):
    home = inputs.freedict_home(options.freedict, folder)
    tests = {link: options.data / f"xling/yacle.test.freq.2k.{code}.tsv" for link, code in XLING.items()}
    timing.print_heading("Direction", "Run", "Evidence", "Words", "P@1", "P@10", "Sure, %", "Right when sure, %")
    for link, test in tests.items():
        print_row(home, link, test, "", has_run=False)
    for link, code in XLING.items():
        for lang in link:
            full_size = options.large / f"{lang}.vec"
            file = full_size if full_size.exists() else options.data / f"vectors/{lang}.vec.gz"
            udict.ingest_vectors(home, file, lang=lang)
        udict.ingest_pairs(home, options.data / f"xling/yacle.train.freq.5k.{code}.tsv", langs=link, name=code)
        timing.udict(home.path, "train", "--langs", ",".join(link), "--dict", code)
        for evidence in ("space", "paths", ""):
            print_row(home, link, tests[link], evidence, has_run=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=inputs.DEFAULT_DATA)
    parser.add_argument("--freedict", type=Path, required=True, help="a folder of lists such as fin-ita.tsv")
    parser.add_argument("--large", type=Path, required=True, help="a folder with fin.vec and rus.vec")
    parser.add_argument("--work", type=Path, help="keep the home here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given, given.work or Path(scratch))
