"""The inputs of the benchmarks: real files where they are given, and made-up ones of the same size otherwise."""

import os
from functools import cached_property
from itertools import combinations, count
from pathlib import Path

import numpy as np
import orjson

import udict
from udict.data.pairs import Pairs
from udict.formats.readers.pairs import read_pairs
from udict.formats.writers.vectors import write_vectors
from udict.methods.base import get_method
from udict.operations import spans
from udict.operations.optimisers import Optimiser, Parameter
from udict.training.plan import Plan

DEFAULT_DATA = Path(os.environ.get("UDICT_BENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
WIDTH = 300


def made_up_matrix(language, words, width=WIDTH, noise=1.0):
    """A rotated, noisy copy of clustered concepts. Row i means the same in every language."""
    shared = np.random.default_rng(0)
    own = np.random.default_rng([1, language])
    scale = (np.arange(1, width + 1, dtype="f") ** -0.25)[None, :]
    centres = shared.standard_normal((max(words // 40, 1), width), "f")
    rotation = np.linalg.qr(own.standard_normal((width, width)))[0].astype("f")
    matrix = np.empty((words, width), "f")
    for span in spans(words, 20_000):
        shape = (span.stop - span.start, width)
        concepts = centres[shared.integers(len(centres), size=shape[0])] + shared.standard_normal(shape, "f")
        matrix[span] = ((concepts + noise * own.standard_normal(shape, "f")) * scale) @ rotation
    return matrix


def made_up_words(language, words):
    """Spellings that say nothing about each other."""
    letters = np.random.default_rng([2, language]).integers(97, 123, (words, 12), np.uint8)
    return letters.view("S12").ravel().astype(str).tolist()


def write_made_up(path, language, words):
    names = made_up_words(language, words)
    matrix = made_up_matrix(language, words).round(4)
    write_vectors(path, ((names[span], matrix[span]) for span in spans(words, 2000)), words, WIDTH)
    return names


class Large:
    """Two languages of 200,000 words by 300, with 5,000 training and 2,000 test pairs."""

    def __init__(self, folder, data, scratch):
        self.scratch = scratch
        self.note = "" if folder else "made-up vectors"
        self.files = {lang: (folder or scratch).resolve() / f"{lang}.vec" for lang in ("fin", "rus")}
        if folder:
            self.train, self.test = (
                data.resolve() / f"xling/yacle.{n}.fi-ru.tsv" for n in ("train.freq.5k", "test.freq.2k")
            )
            return
        fin, rus = (write_made_up(file, number, 200_000) for number, file in enumerate(self.files.values()))
        self.train = scratch / "train.tsv"
        self.test = scratch / "test.tsv"
        for path, rows in ((self.train, range(5000)), (self.test, range(5000, 25_000, 10))):
            path.write_text("".join(f"{fin[row]}\t{rus[row]}\n" for row in rows))

    def ingest_commands(self):
        vectors = [("ingest", "vectors", file, "--lang", lang) for lang, file in self.files.items()]
        return [*vectors, ("ingest", "pairs", self.train, "--langs", "fin,rus", "--name", "xling")]

    @cached_property
    def home(self):
        """A home with both languages, and the run `spectral`."""
        home = udict.Home(self.scratch / "home", offline=True)
        for lang, file in self.files.items():
            udict.ingest_vectors(home, file, lang=lang)
        udict.ingest_pairs(home, self.train, langs="fin,rus", name="xling")
        udict.train(home, "fin,rus", method="spectral", name="spectral", backend="numpy")
        return home

    @cached_property
    def shared(self):
        """Both vocabularies in the shared space, and the rows of the test queries."""
        model = udict.load_run(self.home, "spectral", cache=False)
        pairs = read_pairs(self.test, ("fin", "rus")).pairs
        rows = [
            model.vectors[lang].find(words, fold_case=False)
            for lang, words in zip(self.files, zip(*pairs, strict=True), strict=True)
        ]
        queries = np.unique(rows[0][(rows[0] >= 0) & (rows[1] >= 0)])
        return model.searcher.space.vocabulary("fin"), model.searcher.space.vocabulary("rus"), queries


def small_home(data, folder):
    """A home with the small vectors of four languages, and Dinu's dictionaries."""
    home = udict.Home(folder, offline=True)
    for lang in ("eng", "ita", "spa", "fra"):
        udict.ingest_vectors(home, data / f"vectors/{lang}.vec.gz", lang=lang)
    udict.ingest_dinu(home, data / "dinu")
    return home


def freedict_home(lists, folder):
    """A home with every list of a folder, each named by its two languages, unless it is filled already."""
    home = udict.Home(folder, db="", offline=True)
    if not udict.list_languages(home):
        udict.ingest_pairs(home, sorted(lists.glob("*.tsv")), name="freedict")
    return home


def made_up_codes(languages):
    return [f"q{chr(97 + number // 26)}{chr(97 + number % 26)}" for number in range(languages)]


def made_up_home(folder, languages, words, noise, pairs=5000):
    """Made-up languages, and one table that translates some common words between all of them.

    Returns the home, and test pairs of the first two languages.
    """
    home = udict.Home(folder, offline=True)
    names = [made_up_words(number, words) for number in range(languages)]
    codes = made_up_codes(languages)
    for number, code in enumerate(codes):
        vectors = names[number], made_up_matrix(number, words, noise=noise)
        matrix, word_list = write_vectors(folder / "vectors.npy", [vectors], words, WIDTH)
        udict.ingest_vectors(home, matrix, lang=code, words=word_list)
    rows = zip(*(own[:pairs] for own in names), strict=True)
    (folder / "table.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    udict.ingest_pairs(home, folder / "table.tsv", langs=codes, name="table")
    return home, list(zip(names[0], names[1], strict=True))[pairs::20]


def made_up_plan(method, languages=2, words=200_000, pairs=5000, settings=None, noise=1.0):
    """Made-up languages, each with a dictionary to the first, or among three all with each other."""
    codes = made_up_codes(languages)
    vectors = {
        code: udict.Vectors(made_up_words(n, words), made_up_matrix(n, words, noise=noise))
        for n, code in enumerate(codes)
    }
    links = combinations(codes, 2) if languages <= 3 else [(codes[0], code) for code in codes[1:]]
    rows = Pairs.of(np.arange(pairs), np.arange(pairs))
    return Plan(method, get_method(method, settings), vectors, dict.fromkeys(links, rows))


def thesis_epochs(backend):
    """One epoch of the thesis's method on 5,000 pairs: udict's, and the same in PyTorch."""
    from benchmarks.peers import torch_thesis

    plan = made_up_plan("thesis", words=5000)
    job = plan.job(backend)
    optimiser = Optimiser("adagrad", 0.1)
    starts = {lang: backend.to_device(matrix.astype("f")) for lang, matrix in plan.method.start(job).items()}
    parameters = {lang: Parameter.start(backend.xp, value, optimiser) for lang, value in starts.items()}
    epoch = plan.method.epoch(job, optimiser)
    rows = (backend.to_host(space.head(5000)) for space in job.spaces.values())
    return lambda: backend.to_host(epoch(1, parameters)), torch_thesis.epoch_runner(
        *rows, "cuda" if backend.accelerated else "cpu"
    )


def write_made_up_wiktionary(file, size):
    """Entries of about 2 kB, most of which udict has no use for. Every tenth is English, with 30 translations."""
    words = made_up_words(0, 1_000_003)
    codes = ["it", "es", "fr", "de", "fi", "ru", "pl", "nl", "sv", "pt"]
    forms = [{"form": word, "tags": ["plural", "genitive"]} for word in words[:30]]
    with file.open("wb") as stream:
        for number in count():
            own = [words[(number * 31 + step * 7919) % len(words)] for step in range(31)]
            entry = {"word": own[0], "lang_code": codes[number % 10], "pos": "noun", "forms": forms}
            entry["senses"] = [{"glosses": [own[1]]}, {"glosses": [f"{own[2]}, {own[3]} (of a {own[4]})"]}]
            if number % 10 == 0:
                entry["lang_code"] = "en"
                others = [(codes[step % 10], own[step // 10], own[step + 1]) for step in range(30)]
                entry["translations"] = [{"lang_code": a, "sense": b, "word": c} for a, b, c in others]
            stream.write(orjson.dumps(entry) + b"\n")
            if stream.tell() >= size:
                return
