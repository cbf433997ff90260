"""The default method's accuracy beside `vecmap` and `rcsls`, on test files.

    python -m benchmarks.accuracy [--data DIR] [--large DIR] [--seeds 3] [--only NAME]

It prints Markdown. No setting was chosen on these figures; `benchmarks.ablation` uses validation words.
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import udict
from benchmarks import inputs
from udict.data.spelling import similarity, spellings_of
from udict.evaluation.scores import score
from udict.formats.readers.pairs import read_pairs

MUSE = {("eng", "ita"): "en-it", ("eng", "spa"): "en-es", ("ita", "spa"): "it-es"}
RIVALS = ["mikolov", "cca", "xing", "procrustes", "max-margin", "vecmap", "muse", "rcsls", "thesis"]


class Bench:
    def __init__(self, data, large, folder, seeds):
        self.data = data
        self.large = large
        self.folder = folder
        self.seeds = range(seeds)
        self.confidences = []
        self.sure = defaultdict(list)  # by row and direction, for each seed
        self.home = inputs.small_home(data, folder / "home")
        self.clean = {link: self.pairs(f"muse/{code}.clean.txt", link) for link, code in MUSE.items()}
        self.dinu = {("eng", "ita"): self.pairs("dinu/OPUS_en_it_europarl_test.txt", ("eng", "ita"))}
        for link, code in MUSE.items():
            self.add(code, link, f"muse/{code}.0-5000.txt")

    def pairs(self, file, link):
        return read_pairs(self.data / file, link).pairs

    def add(self, name, link, file):
        udict.ingest_pairs(self.home, self.data / file, langs=link, name=name)

    def add_pairs(self, name, link, pairs):
        (self.folder / name).write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")
        self.add(name, link, self.folder / name)

    def model(self, langs, dicts, method="joint", **options):
        run = udict.train(self.home, langs, dicts=dicts, method=method, **options)
        return udict.load_run(self.home, run, backend="auto", cache=False)

    def row(self, label, langs, dicts, tests, rivals=("vecmap", "rcsls"), calibrate=False, **options):
        """Print one row. Rivals are bilingual, and deterministic or nearly so: one run for each test."""
        tables = {"csls": [], "ranked": []}  # by rule: (seeds, tests, [all words, words not spelt alike])
        for seed in self.seeds:
            model = self.model(langs, dicts, seed=seed, **options)
            for rule, table in tables.items():
                results = [score(model, pairs, *link, retrieval=rule, ks=[1]) for link, pairs in tests.items()]
                table.append([(100 * result.precision[1], p1_unlike(model, result)) for result in results])
            for result in results:
                self.sure[label, f"{result.source}-{result.target}"].append(sure_answers(model, result))
        cells = [label, f"{100 * np.mean([result.coverage for result in results]):.0f}"]
        cells += [summary(np.array(table)[..., 0]) for table in tables.values()]
        cells.append(" / ".join(summary(np.array(table)[..., 1], spread=False) for table in tables.values()))
        if calibrate:
            self.confidences += [confidences(model, result) for result in results]
        others = {
            method: [p1(self.model(link, dicts, method), link, pairs) for link, pairs in tests.items()]
            for method in rivals
        }
        cells.append(", ".join(f"{method} {np.mean(found):.1f}" for method, found in others.items()))
        print(f"| {' | '.join(cells)} |", flush=True)


def p1(model, link, pairs, rule="csls"):
    return 100 * score(model, pairs, *link, retrieval=rule, ks=[1]).precision[1]


def summary(table, spread=True):
    """Of (seeds, tests): the mean, its spread over the seeds, and each test's own."""
    each = f" ({', '.join(f'{mean:.1f}' for mean in table.mean(axis=0))})" if table.shape[1] > 1 else ""
    deviation = f" ± {table.mean(axis=1).std():.1f}" if spread else ""
    return f"{table.mean():.1f}{deviation}{each}"


def p1_unlike(model, result):
    """P@1 of the words that have no translation spelt even half alike."""
    source = model.vectors[result.source]
    target = model.vectors[result.target]

    def is_unlike(answer):
        return (
            similarity(
                spellings_of(source), spellings_of(target), source.find([answer.word]), target.find(answer.expected)
            ).max()
            < 0.5
        )

    return 100 * np.mean([answer.rank == 1 for answer in result.answers if is_unlike(answer)])


def sure_answers(model, result):
    """The queries, how many have a best prediction at confidence 0.8 or above, and how many of those are right."""
    found = model.translate([answer.word for answer in result.answers], result.source, result.target, 1)
    sure = [answer for answer, (best,) in zip(result.answers, found, strict=True) if best.score >= 0.8]
    return result.queries, len(sure), sum(answer.rank == 1 for answer in sure)


def print_sure_answers(counts):
    print("\n| Training pairs | Direction | Queries | At 0.8 and above | Right, % |\n" + "| --- " * 5 + "|")
    for (label, direction), seeds in counts.items():
        queries, sure, right = np.mean(seeds, axis=0)
        print(
            f"| {label} | {direction} | {queries:,.0f} | {sure:.0f} | {f'{100 * right / sure:.0f}' if sure else ''} |"
        )


def confidences(model, result):
    """For each query: its frequency rank, the top confidence, whether that was right, and the top confidence once
    the test's answers are out of the vocabulary."""
    target = model.vectors[result.target]
    words = [answer.word for answer in result.answers]
    kept = np.setdiff1d(
        np.arange(len(target)), target.find(word for answer in result.answers for word in answer.expected)
    )
    lacking = replace(
        model,
        vectors={
            **model.vectors,
            result.target: udict.Vectors([target.words[row] for row in kept], target.matrix[kept]),
        },
    )
    lacking = udict.Model.of(lacking, model.backend)
    tops = [[found[0].score for found in m.translate(words, result.source, result.target, 1)] for m in (model, lacking)]
    return np.array(
        [(a.frequency_rank, top, a.rank == 1, gone) for a, top, gone in zip(result.answers, *tops, strict=True)]
    )


def print_calibration(table):
    rank, confidence, right, gone = table.T
    parts = {
        "Ranks 1 to 5,000": rank <= 5000,
        "5,001 to 20,000": (rank > 5000) & (rank <= 20_000),
        "Past 20,000": rank > 20_000,
    }
    print(
        "\n| Test words | Count | Mean confidence | Right | Mean confidence, answers removed |\n" + "| --- " * 5 + "|"
    )
    for label, part in (parts | {"Confidence 0.8 and above": confidence >= 0.8}).items():
        means = " | ".join(f"{column[part].mean():.2f}" for column in (confidence, right, gone))
        print(f"| {label} | {part.sum()} | {means} |")


def muse(bench):
    bench.row("MUSE, one model: eng-ita, eng-spa, ita-spa", "eng,ita,spa", MUSE.values(), bench.clean, calibrate=True)


def dinu(bench):
    bench.row("Dinu, eng-ita", "eng,ita", "dinu", bench.dinu, calibrate=True)


def xling(bench):
    link = ("eng", "ita")
    bench.add("xling-1k", link, "xling/yacle.train.freq.1k.en-it.tsv")
    bench.row("XLING 1k, eng-ita", link, "xling-1k", {link: bench.pairs("xling/yacle.test.freq.2k.en-it.tsv", link)})


def finnish(bench):
    if bench.large:
        link = ("fin", "rus")
        for lang in link:
            udict.ingest_vectors(bench.home, bench.large / f"{lang}.vec", lang=lang)
        bench.add("xling-5k", link, "xling/yacle.train.freq.5k.fi-ru.tsv")
        bench.row(
            "XLING 5k, fin-rus, full size",
            link,
            "xling-5k",
            {link: bench.pairs("xling/yacle.test.freq.2k.fi-ru.tsv", link)},
        )


def bilingual(bench):
    for link, code in MUSE.items():
        bench.row(f"MUSE, a model for {'-'.join(link)} alone", link, code, {link: bench.clean[link]}, rivals=())


def missing(bench):
    test = {("ita", "spa"): bench.clean["ita", "spa"]}
    bench.row("MUSE, ita-spa with no ita-spa dictionary", "eng,ita,spa", ["en-it", "en-es"], test, rivals=())


def added(bench):
    base = bench.model("eng,ita", "en-it").record.run
    tests = {link: pairs for link, pairs in bench.clean.items() if "spa" in link}
    bench.row("MUSE, spa added to eng and ita: eng-spa, ita-spa", "spa", MUSE.values(), tests, rivals=(), extend=base)


def fixed(bench):
    bench.row("Dinu, with eng's space fixed", "eng,ita", "dinu", bench.dinu, rivals=(), fix="eng")


def wrong(bench):
    rng = np.random.default_rng(0)
    for link, code in MUSE.items():
        pairs = np.array(bench.pairs(f"muse/{code}.0-5000.txt", link), object)
        spoilt = rng.permutation(len(pairs))[: len(pairs) // 2]
        pairs[spoilt, 1] = rng.permutation(pairs[spoilt, 1])
        bench.add_pairs(f"wrong-{code}", link, pairs)
    bench.row(
        "MUSE, half of the pairs shuffled",
        "eng,ita,spa",
        [f"wrong-{code}" for code in MUSE.values()],
        bench.clean,
        ["vecmap"],
    )


def pooled(bench):
    """MUSE's full list, where each word also takes the translations of two random others."""
    link = ("eng", "ita")
    rng = np.random.default_rng(0)
    eng, ita = (bench.model(link, "dinu", "spectral").vectors[lang] for lang in link)
    listed = np.array(bench.pairs("muse/en-it.txt", link), object)
    listed = listed[(eng.find(listed[:, 0]) >= 0) & (ita.find(listed[:, 1]) >= 0)]
    extra = [np.stack([listed[:, 0], rng.permutation(listed[:, 1])], axis=1) for _ in range(2)]
    pairs = np.vstack([listed, *extra])
    bench.add_pairs("ambiguous", link, pairs)
    bench.row(f"Dinu pooled with {len(pairs):,} ambiguous pairs", link, ["dinu", "ambiguous"], bench.dinu, ["vecmap"])


def panlex(bench):
    link = ("eng", "fra")
    bench.add("eng2fra", link, "panlex/eng2fra.txt")
    udict.ingest_panlex(bench.home, bench.data / "panlex/panlex_swadesh.zip", langs=link, name="swadesh")
    bench.row(
        "PanLex's own pairs, eng-fra",
        link,
        ["eng2fra", "swadesh"],
        {link: bench.pairs("muse/en-fr.5000-6500.txt", link)},
        RIVALS,
    )


CASES = [muse, dinu, xling, finnish, bilingual, missing, added, fixed, wrong, pooled, panlex]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=inputs.DEFAULT_DATA)
    parser.add_argument("--large", type=Path, help="a folder with fin.vec and rus.vec; without it that row is left out")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", action="append", choices=[case.__name__ for case in CASES])
    options = parser.parse_args()
    print("| Training pairs, test | Coverage | Maps | Ranked | Not spelt alike: maps / ranked | Rivals, by CSLS |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(options.data.resolve(), options.large, Path(scratch), options.seeds)
        for case in CASES:
            if not options.only or case.__name__ in options.only:
                case(shared)
        print_sure_answers(shared.sure)
        if shared.confidences:
            print_calibration(np.vstack(shared.confidences))
