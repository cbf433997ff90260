"""The default method's accuracy beside `vecmap` and `rcsls`, on test files.

    python -m benchmarks.accuracy [--data DIR] [--large DIR] [--freedict DIR] [--seeds 3] [--no-rivals] [--only NAME]

It prints Markdown. No setting was chosen on these figures; `benchmarks.ablation` uses validation words.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import udict
from benchmarks import inputs, timing
from benchmarks.combined import SURE, scored_words, sure_answers
from udict.api.dictionaries.shelf import open_shelf
from udict.data.spelling import in_latin, likeness
from udict.evaluation.scores import score
from udict.formats.readers.pairs import read_pairs

MUSE = {("eng", "ita"): "en-it", ("eng", "spa"): "en-es", ("ita", "spa"): "it-es"}
RIVALS = ["mikolov", "cca", "xing", "procrustes", "max-margin", "vecmap", "muse", "rcsls", "thesis"]
WHEN_SURE = ("Sure", "Right when sure")
WHEN_NEW = ("Sure, new", "Right when sure, new")
OWN = ("Queries", "Coverage", "Maps", "Ranked", "Unlike, maps", "Unlike, ranked", *WHEN_SURE, *WHEN_NEW)
COMBINED = ("Words", "Paths", "Space", "All", "Unlike, paths", "Unlike, space", "Unlike, all", *WHEN_SURE)
COUNTS = {"Queries", "Words", "Coverage", *WHEN_SURE, *WHEN_NEW}


class Bench:
    def __init__(self, data, large, freedict, folder, seeds, with_rivals):
        self.data = data
        self.large = large
        self.folder = folder
        self.seeds = range(seeds)
        self.confidences = []
        self.with_rivals = with_rivals
        self.tables = {OWN: defaultdict(list), COMBINED: defaultdict(list)}  # by columns and row: each seed's figures
        self.rivals = defaultdict(list)
        self.home = inputs.small_home(data, folder / "home")
        self.clean = {link: self.pairs(f"muse/{code}.clean.txt", link) for link, code in MUSE.items()}
        self.dinu = {("eng", "ita"): self.pairs("dinu/OPUS_en_it_europarl_test.txt", ("eng", "ita"))}
        for link, code in MUSE.items():
            self.add(code, link, f"muse/{code}.0-5000.txt")
        if freedict:
            udict.ingest_pairs(self.home, sorted(freedict.glob("*.tsv")), name="freedict")
        self.lasting = self.dictionaries()

    def dictionaries(self):
        with open_shelf(self.home) as shelf:
            return {found.name for found in shelf.dictionaries}

    def remove_added(self):
        """So that one case's lists give no paths to the next."""
        for name in self.dictionaries() - self.lasting:
            udict.remove_dictionary(self.home, name)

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
        """Add a row for each direction. Rivals are bilingual, and deterministic or nearly so: one run for each test."""
        for seed in self.seeds:
            model = self.model(langs, dicts, seed=seed, **options)
            for link, pairs in tests.items():
                key = label, "-".join(link)
                maps, ranked = (score(model, pairs, *link, retrieval=rule, ks=[1]) for rule in ("csls", "ranked"))
                self.tables[OWN][key].append(own_figures(model, maps, ranked))
                self.tables[COMBINED][key].append(self.combined_figures(model, link, pairs))
                print(*key, *(np.round(table[key][-1], 1) for table in self.tables.values()), file=sys.stderr)
                if calibrate:
                    self.confidences.append(confidences(model, ranked))
        for method in rivals if self.with_rivals else ():
            found = [p1(self.model(link, dicts, method), link, pairs) for link, pairs in tests.items()]
            self.rivals[label, method].append([np.mean(found)])

    def combined_figures(self, model, link, pairs):
        """Through the command, over every test word, with all that is loaded."""
        test = self.folder / "test.tsv"
        test.write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")
        run = model.record.run
        results = [scored_words(self.home, link, test, evidence, run) for evidence in ("paths", "space", "paths,space")]
        sure = sure_answers(self.home, link, pairs, "paths,space", run)
        overall = [percent([answer.rank == 1 for answer in answers]) for answers in results]
        return len(results[0]), *overall, *map(p1_unlike, results), len(sure), percent(sure)


def own_figures(model, maps, ranked):
    link = ranked.source, ranked.target
    found = model.translate([answer.word for answer in ranked.answers], *link, 1)
    sure = [answer for answer, (best,) in zip(ranked.answers, found, strict=True) if best.score >= SURE]
    own_lists = ((pair, rows) for pair, rows in model.training_pairs.items() if set(pair) == set(link))
    listed = {row for pair, rows in own_lists for row in rows[:, pair.index(link[0])]}
    new = [answer for answer in sure if answer.frequency_rank - 1 not in listed]
    figures = [ranked.queries, 100 * ranked.coverage, *(100 * result.precision[1] for result in (maps, ranked))]
    figures += [p1_unlike(maps.answers), p1_unlike(ranked.answers)]
    for answers in (sure, new):
        figures += [len(answers), percent([answer.rank == 1 for answer in answers])]
    return figures


def percent(hits):
    return 100 * np.mean(hits) if hits else np.nan


def print_table(keys, columns, rows):
    """Each cell is the mean over the seeds."""
    timing.print_heading(*keys, *columns)
    for key, seeds in rows.items():
        means = zip(columns, np.mean(seeds, axis=0), strict=True)
        timing.print_row(*key, *(f"{mean:,.0f}" if name in COUNTS else f"{mean:.1f}" for name, mean in means))


def p1(model, link, pairs, rule="csls"):
    return 100 * score(model, pairs, *link, retrieval=rule, ks=[1]).precision[1]


def p1_unlike(answers):
    """P@1 of the words that have no translation spelt even half alike."""

    def is_unlike(answer):
        pairs = np.array([(in_latin(answer.word), in_latin(text)) for text in answer.expected], object)
        return likeness(*pairs.T).max() < 0.5

    return percent([answer.rank == 1 for answer in answers if is_unlike(answer)])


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
    bench.row("MUSE, three languages", "eng,ita,spa", MUSE.values(), bench.clean, calibrate=True)


def dinu(bench):
    bench.row("Dinu", "eng,ita", "dinu", bench.dinu, calibrate=True)


def xling(bench):
    link = ("eng", "ita")
    bench.add("xling-1k", link, "xling/yacle.train.freq.1k.en-it.tsv")
    bench.row("XLING 1k", link, "xling-1k", {link: bench.pairs("xling/yacle.test.freq.2k.en-it.tsv", link)})


def finnish(bench):
    if bench.large:
        link = ("fin", "rus")
        for lang in link:
            udict.ingest_vectors(bench.home, bench.large / f"{lang}.vec", lang=lang)
        bench.add("xling-5k", link, "xling/yacle.train.freq.5k.fi-ru.tsv")
        bench.row(
            "XLING 5k, full size",
            link,
            "xling-5k",
            {link: bench.pairs("xling/yacle.test.freq.2k.fi-ru.tsv", link)},
        )


def bilingual(bench):
    for link, code in MUSE.items():
        bench.row("MUSE, two languages", link, code, {link: bench.clean[link]}, rivals=())


def missing(bench):
    test = {("ita", "spa"): bench.clean["ita", "spa"]}
    bench.row("MUSE, no ita-spa list", "eng,ita,spa", ["en-it", "en-es"], test, rivals=())


def added(bench):
    base = bench.model("eng,ita", "en-it").record.run
    tests = {link: pairs for link, pairs in bench.clean.items() if "spa" in link}
    bench.row("MUSE, spa added later", "spa", MUSE.values(), tests, rivals=(), extend=base)


def fixed(bench):
    bench.row("Dinu, eng fixed", "eng,ita", "dinu", bench.dinu, rivals=(), fix="eng")


def wrong(bench):
    rng = np.random.default_rng(0)
    for link, code in MUSE.items():
        pairs = np.array(bench.pairs(f"muse/{code}.0-5000.txt", link), object)
        spoilt = rng.permutation(len(pairs))[: len(pairs) // 2]
        pairs[spoilt, 1] = rng.permutation(pairs[spoilt, 1])
        bench.add_pairs(f"wrong-{code}", link, pairs)
    bench.row(
        "MUSE, half shuffled",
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
    bench.row("Dinu and ambiguous pairs", link, ["dinu", "ambiguous"], bench.dinu, ["vecmap"])


def panlex(bench):
    link = ("eng", "fra")
    bench.add("eng2fra", link, "panlex/eng2fra.txt")
    udict.ingest_panlex(bench.home, bench.data / "panlex/panlex_swadesh.zip", langs=link, name="swadesh")
    bench.row(
        "PanLex's own pairs",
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
    parser.add_argument("--freedict", type=Path, help="lists such as fin-ita.tsv, for the combined answers")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-rivals", action="store_true")
    parser.add_argument("--only", action="append", choices=[case.__name__ for case in CASES])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data.resolve()
        shared = Bench(data, options.large, options.freedict, Path(scratch), options.seeds, not options.no_rivals)
        for case in CASES:
            if not options.only or case.__name__ in options.only:
                case(shared)
                shared.remove_added()
        for columns, rows in shared.tables.items():
            print_table(("Training pairs", "Direction"), columns, rows)
        print_table(("Training pairs", "Rival"), ["P@1"], shared.rivals)
        if shared.confidences:
            print_calibration(np.vstack(shared.confidences))
