"""The whole job on the bundled sample."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from udict import sample
from udict.api.home.home import Home
from udict.api.ingest.shortcuts import ingest_pairs, ingest_vectors
from udict.api.results.evaluate import evaluate
from udict.api.results.translate import Translation, translate
from udict.api.runs.train import train
from udict.base.progress import QUIET, Reporter
from udict.data.splits import SOURCE_SPLITS
from udict.evaluation.scores import Score
from udict.formats.readers.pairs import read_pairs

SAMPLE = Path(sample.__file__).parent
LANGUAGES = ("eng", "ita", "spa")
_QUICK = {"steps": 0, "words": 2000}  # less training keeps the demo to seconds


@dataclass(frozen=True)
class Demo:
    translations: list[Translation]  # of some test words, spread evenly over the list
    scores: list[Score]


def demo(reporter: Reporter = QUIET) -> Demo:
    """Ingest, train, translate and evaluate in a scratch home, which is removed afterwards."""
    with (
        TemporaryDirectory(prefix="udict-demo-") as folder,
        Home(folder, db="", offline=True, reporter=reporter) as home,
    ):
        reporter.say(f"Ingesting the sample's vectors and word lists for {', '.join(LANGUAGES)}")
        ingest_sample(home)
        train(home, LANGUAGES, settings=_QUICK, backend="numpy")
        test_pairs = read_pairs(SAMPLE / "test.tsv", ("eng", "ita")).pairs
        words = [word for word, _ in test_pairs[::25]]
        translations = translate(home, words, "eng", k=3, lookup=False)
        return Demo(translations, evaluate(home, backend="numpy"))


def ingest_sample(home: Home) -> None:
    """Add the sample's vectors, and its word lists as the dictionary `sample`."""
    for lang in LANGUAGES:
        ingest_vectors(home, SAMPLE / f"{lang}.vec.bz2", lang=lang, name="sample")
    for link in combinations(LANGUAGES, 2):
        for split in SOURCE_SPLITS:
            ingest_pairs(home, SAMPLE / f"{split}.tsv", langs=link, name="sample", split=split)
