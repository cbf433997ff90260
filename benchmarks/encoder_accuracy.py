"""The accuracy of all the evidence with a pretrained encoder, beside the encoder alone, through the installed command.

    python -m benchmarks.encoder_accuracy --freedict DIR --large DIR --work DIR [--data DIR] [--only NAME]

It prints Markdown. No setting was chosen on these figures. Encodings are kept in the folder `evidence` of --work.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import udict
from benchmarks import default_weights, inputs, texts, timing
from benchmarks.combined import XLING, add_xling, scored_words, sure_answers
from benchmarks.encoder_weights import LABSE
from udict.api.answers.witnesses import Witnesses
from udict.data.vectors import MISSING
from udict.formats.readers.pairs import read_pairs

WITHOUT = "paths,space,text"


def sharing_encodings(home, options):
    (options.work / "evidence").mkdir(parents=True, exist_ok=True)
    home.cache.mkdir(parents=True, exist_ok=True)
    (home.cache / "evidence").symlink_to((options.work / "evidence").resolve())
    return home


def alone(home, link, pairs):
    """Whether the nearest encoding by CSLS is right, for each word."""
    expected = defaultdict(set)
    for word, translation in pairs:
        expected[word].add(udict.fold(translation, link[1]))
    (encoder,) = Witnesses(home, evidence="encoder").predictor(*link).kinds
    proposals = zip(expected.values(), encoder.propose(udict.Question(list(expected), *link)), strict=True)
    return [bool(own) and udict.fold(own[0], link[1]) in right for right, own in proposals]


def print_row(label, home, link, pairs, *training):
    """The same run is asked with the encoder and without."""
    timing.udict(home.path, "train", "--langs", ",".join(link), "--encoder", LABSE, *training)
    test = texts.write_pairs(home.path / "test.tsv", pairs)
    everything = f"{WITHOUT},encoder"
    hits = [alone(home, link, pairs)]
    hits += [[one.rank == 1 for one in scored_words(home, link, test, kinds)] for kinds in (WITHOUT, everything)]
    sure = sure_answers(home, link, pairs, everything)
    trust = home.open_model(udict.list_runs(home)[-1].model).combiner["trust"]["encoder"][",".join(link)]
    shares = (f"{100 * sum(own) / max(len(own), 1):.1f}" for own in (*hits, sure))
    timing.print_row(label, "-".join(link), f"{len(hits[-1]):,}", trust, *shares, len(sure))


def dinu(options, folder):
    home = sharing_encodings(inputs.small_home(options.data, folder), options)
    link = ("eng", "ita")
    vectors = {found.language: home.open_vectors(found.checksum) for found in udict.info(home).vectors}
    pairs = read_pairs(options.data / "dinu/OPUS_en_it_europarl_test.txt", link).pairs
    covered = [(a, b) for a, b in pairs if MISSING not in (*vectors["eng"].find([a]), *vectors["ita"].find([b]))]
    print_row("Dinu, the words that have vectors", home, link, covered)


def xling(options, folder):
    home = sharing_encodings(inputs.freedict_home(options.freedict, folder), options)
    for link, code in XLING.items():
        add_xling(home, link, options)
        pairs = read_pairs(options.data / f"xling/yacle.test.freq.2k.{code}.tsv", link).pairs
        print_row("XLING, with FreeDict", home, link, pairs, "--dict", code)


def ewe(options, folder):
    home = sharing_encodings(udict.Home(folder, db="", offline=True), options)
    link = ("eng", "ewe")
    texts.add_testaments(home, options.data, ["eng", "spa", "ewe"])
    pairs = texts.in_texts(Witnesses(home).texts, link, texts.listed_pairs(options.data / "gatitos/eng-ewe.tsv"))
    print_row("GATITOS, from the texts", home, link, pairs)


CASES = [dinu, xling, ewe]

if __name__ == "__main__":
    parser = default_weights.arguments(__doc__)
    parser.add_argument("--only", action="append", choices=[case.__name__ for case in CASES])
    given = parser.parse_args()
    columns = ("Words", "Trust", "Encoder alone", "The others", "All", "Right when sure", "Sure")
    timing.print_heading("Test", "Direction", *columns)
    for case in CASES:
        if not given.only or case.__name__ in given.only:
            with tempfile.TemporaryDirectory() as scratch:
                case(given, Path(scratch))
