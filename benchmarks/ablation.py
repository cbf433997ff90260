"""What each step of the default method is worth, on validation words from the training files.

python -m benchmarks.ablation [--data DIR] [--large DIR]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import udict
from benchmarks import inputs
from benchmarks.accuracy import MUSE, p1
from udict.formats.readers.pairs import read_pairs
from udict.formats.readers.vectors import read_vectors
from udict.methods.joint.method import Joint

STEPS = {
    "Closed form": {"words": 0, "spelling": False, "drop_contradicted": False, "steps": 0, "ranker": False},
    "+ self-learning": {"words": 30_000},
    "+ spelling in self-learning": {"spelling": True},
    "+ dropping contradicted pairs": {"drop_contradicted": True},
    "+ training with negatives": {"steps": Joint.steps, "ranker": True},
}


def split(pairs, vectors):
    """Hold out two fifths of the rarer half of the first words, from every language pair."""
    held = {}
    lots = np.random.default_rng(5).random(200_000)
    for (lang, _), listed in pairs.items():
        rows = np.unique(vectors[lang].find(word for word, _ in listed))
        held.setdefault(lang, set()).update(
            vectors[lang].words[row] for row in rows[len(rows) // 2 :] if lots[row] < 0.4
        )
    validation = {(a, b): [pair for pair in listed if pair[0] in held[a]] for (a, b), listed in pairs.items()}
    kept = {
        (a, b): [p for p in listed if p[0] not in held[a] and p[1] not in held.get(b, ())]
        for (a, b), listed in pairs.items()
    }
    return kept, validation


def tasks(data, large):
    vectors = {lang: read_vectors(data / f"vectors/{lang}.vec.gz").vectors for lang in ("eng", "ita", "spa")}
    yield (
        "MUSE, three languages",
        vectors,
        *split(
            {link: read_pairs(data / f"muse/{code}.0-5000.txt", link).pairs for link, code in MUSE.items()}, vectors
        ),
    )
    link = ("eng", "ita")
    few, more = (read_pairs(data / f"xling/yacle.train.freq.{size}.en-it.tsv", link).pairs for size in ("1k", "5k"))
    two = {lang: vectors[lang] for lang in link}
    held = {link: [pair for pair in more if pair[0] not in dict(few)]}
    yield "XLING 1k", two, {link: few}, held
    yield (
        "The same, half wrong",
        two,
        {link: [(a, few[n - 400][1] if n % 2 else b) for n, (a, b) in enumerate(few)]},
        held,
    )
    if large:
        link = ("fin", "rus")
        vectors = {lang: read_vectors(large / f"{lang}.vec", 60_000).vectors for lang in link}
        yield (
            "fin-rus, 60,000 words",
            vectors,
            *split({link: read_pairs(data / "xling/yacle.train.freq.5k.fi-ru.tsv", link).pairs}, vectors),
        )


def column(vectors, training, validation):
    def mean(model, rule):
        return f"{np.mean([p1(model, link, pairs, rule) for link, pairs in validation.items()]):.1f}"

    settings = {}
    cells = {}
    for step, change in STEPS.items():
        settings |= change
        model = udict.fit(vectors, training, settings=settings)
        cells[step] = mean(model, "csls")
    cells["+ ranker"] = mean(replace(model, ranker=replace(model.ranker, helpers={})), "ranked")
    return cells | {"+ third languages in the ranker": mean(model, "ranked") if len(vectors) > 2 else ""}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=inputs.DEFAULT_DATA)
    parser.add_argument("--large", type=Path, help="a folder with fin.vec and rus.vec")
    options = parser.parse_args()
    columns = {name: column(*task) for name, *task in tasks(options.data, options.large)}
    print(f"| Step | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for step in next(iter(columns.values())):
        print(f"| {step} | {' | '.join(cells[step] for cells in columns.values())} |")
