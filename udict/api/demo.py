"""The whole job on the bundled sample."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from udict import sample
from udict.api.answers.translate import Translation, translate
from udict.api.home.home import Home
from udict.api.ingest.shortcuts import ingest_pairs, ingest_vectors
from udict.api.results.evaluate import evaluate
from udict.api.runs.train import train
from udict.base.progress import QUIET, Reporter
from udict.data.splits import SOURCE_SPLITS
from udict.evaluation.scores import Score
from udict.formats.readers.pairs import read_pairs

SAMPLE = Path(sample.__file__).parent
LANGUAGES = ("eng", "ita", "spa")
_SWAHILI = ("maji", "nyumba", "mbwa")
_QUICK = {"steps": 0, "words": 2000}  # less training keeps the demo to seconds


@dataclass(frozen=True)
class Demo:
    before: list[Translation]  # of Swahili, which has only a short English list and no vectors, with no run
    after: list[Translation]  # of the same words, after training
    translations: list[Translation]  # by the run alone, of some test words, spread evenly over the list
    scores: list[Score]


def demo(reporter: Reporter = QUIET) -> Demo:
    """Ingest, translate, train and evaluate in a scratch home, which is removed afterwards."""
    with (
        TemporaryDirectory(prefix="udict-demo-") as folder,
        Home(folder, db="", offline=True, reporter=reporter) as home,
    ):
        reporter.say(f"Ingesting the sample's vectors and word lists for {', '.join(LANGUAGES)}, and a Swahili list")
        ingest_sample(home)
        ingest_pairs(home, SAMPLE / "swh.tsv", langs="swh,eng", name="swahili")
        before = translate(home, _SWAHILI, "swh", "ita", k=2)
        train(home, [*LANGUAGES, "swh"], settings=_QUICK, backend="numpy")
        after = translate(home, _SWAHILI, "swh", "ita", k=2)
        test_pairs = read_pairs(SAMPLE / "test.tsv", ("eng", "ita")).pairs
        words = [word for word, _ in test_pairs[::50]]
        translations = translate(home, words, "eng", LANGUAGES[1:], k=3, lookup=False)
        return Demo(before, after, translations, evaluate(home, backend="numpy"))


def ingest_sample(home: Home) -> None:
    """Add the sample's vectors, and its word lists as the dictionary `sample`."""
    for lang in LANGUAGES:
        ingest_vectors(home, SAMPLE / f"{lang}.vec.bz2", lang=lang, name="sample")
    for link in combinations(LANGUAGES, 2):
        for split in SOURCE_SPLITS:
            ingest_pairs(home, SAMPLE / f"{split}.tsv", langs=link, name="sample", split=split)
