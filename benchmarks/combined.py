"""The accuracy of all the evidence on XLING's test files, through the installed command.

    python -m benchmarks.combined --freedict DIR --large DIR [--data DIR] [--work DIR]

It prints Markdown. No setting was chosen on these figures.
"""

import argparse
import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path

import udict
from benchmarks import inputs, timing
from udict.data.words import fold
from udict.evaluation.scores import Answer
from udict.formats.readers.pairs import read_pairs

XLING = {("eng", "ita"): "en-it", ("fin", "rus"): "fi-ru"}
SURE = 0.8


def scored_words(home, link, test, evidence, *run):
    """What `udict eval` finds for each test word."""
    file = home.path / "words.jsonl"
    options = ["--langs", ",".join(link), "--direction", "forward", "--retrieval", "combined", "--evidence", evidence]
    timing.udict(home.path, "eval", *run, "--test", test, *options, "--per-word", file)
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    return [Answer(row["word"], None, row["rank"], row["expected"].split(" | "), []) for row in rows]


def sure_answers(home, link, pairs, evidence, *run):
    """For each test word that `udict translate` answers at confidence 0.8 or above, whether that is right."""
    expected = defaultdict(set)
    for word, translation in pairs:
        expected[word].add(fold(translation, link[1]))
    options = ["--from", link[0], "--to", link[1], "--no-lookup", "--evidence", evidence, "-k", 1, "--json"]
    printed = timing.udict(home.path, "translate", *(f"--run={name}" for name in run), *options, "--", *expected).stdout
    entries = map(json.loads, printed.splitlines())
    best = [(entry["word"], guess) for entry in entries for guess in entry["translations"]]
    return [fold(guess["word"], link[1]) in expected[word] for word, guess in best if guess["score"] >= SURE]


def print_row(home, link, test, evidence, has_run):
    ranks = [answer.rank or math.inf for answer in scored_words(home, link, test, evidence)]
    sure = sure_answers(home, link, read_pairs(test, link).pairs, evidence)
    shares = [sum(rank <= k for rank in ranks) / len(ranks) for k in (1, 10)]
    shares += [len(sure) / len(ranks), sum(sure) / max(len(sure), 1)]
    cells = ["-".join(link), "yes" if has_run else "no", evidence, f"{len(ranks):,}"]
    timing.print_row(*cells, *(f"{100 * share:.1f}" for share in shares))


def add_xling(home, link, options):
    """Both languages' vectors, and the 5,000 training pairs under the name of their file."""
    for lang in link:
        full_size = options.large / f"{lang}.vec"
        file = full_size if full_size.exists() else options.data / f"vectors/{lang}.vec.gz"
        udict.ingest_vectors(home, file, lang=lang)
    udict.ingest_pairs(home, options.data / f"xling/yacle.train.freq.5k.{XLING[link]}.tsv", name=XLING[link])


def main(options, folder):
    home = inputs.freedict_home(options.freedict, folder)
    tests = {link: options.data / f"xling/yacle.test.freq.2k.{code}.tsv" for link, code in XLING.items()}
    timing.print_heading("Direction", "Run", "Evidence", "Words", "P@1", "P@10", "Sure, %", "Right when sure, %")
    for link, test in tests.items():
        print_row(home, link, test, "paths", has_run=False)
    for link, code in XLING.items():
        add_xling(home, link, options)
        timing.udict(home.path, "train", "--langs", ",".join(link), "--dict", code)
        for evidence in ("space", "paths", "paths,space"):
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
