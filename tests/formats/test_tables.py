"""Tables with many columns, sheets and languages, and cells as lexicographers write them."""

import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from udict.base.errors import UdictError
from udict.formats.readers.file_names import languages_in_name
from udict.formats.readers.lists.columns import Picks
from udict.formats.readers.pairs import read_pairs

PLAIN = "".join(f"word{letter}\tparola{letter}\n" for letter in "abc")


@pytest.fixture
def read(world):
    def run(content, languages=("eng", "ita"), name="list.txt", columns=None, **options):
        picks = columns and Picks.parse(columns)
        return read_pairs(world.write(name, content), languages, columns=picks, **options)

    return run


@pytest.fixture
def workbook(tmp_path):
    def write(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("faccia; viso", ["faccia", "viso"]),
        ("strada / via", ["strada", "via"]),
        ("1. casa 2. dimora", ["casa", "dimora"]),
        ("cane {m}; cagna {f} [zool.]", ["cane", "cagna"]),
        ("riva (di fiume; di lago)", ["riva"]),
        ("(il) sole", ["sole"]),
        ("<div>uno</div><div>una</div>", ["uno", "una"]),
        ("{{c1::notte::a hint}}<img src='n.png'>", ["notte"]),
        ("**cane**", ["cane"]),
        ("R&amp;D", ["R&D"]),
        ("casa; ?", ["casa"]),
        *((whole, [whole]) for whole in ("km/h", "null", "NA", "sì, grazie", "colo(u)r", "1,000", "(nulla)", "a<b")),
        ("Vieni qui; non ti faccio niente.", ["Vieni qui; non ti faccio niente."]),
    ],
)
def test_a_cell_gives_its_words(read, cell, words):
    assert [second for first, second in read(f"{PLAIN}x\t{cell}\n").pairs if first == "x"] == words
    assert read(f"{PLAIN}x\t{cell}\n", as_written=True).pairs[-1] == ("x", cell)


def test_commas_and_slashes_divide_only_where_the_file_uses_them_so(read):
    lists = "head\ttesta, capo\nroad\tstrada,via\nstone\tpietra/sasso\nface\tfaccia/viso\n"
    phrases = [
        ("yes, please", "sì, grazie"),
        ("when in Rome do as the Romans do", "paese che vai, usanza che trovi"),
        ("kph", "km/h"),
        ("input/output", "ingresso/uscita"),
    ]
    pairs = read(lists + "".join(f"{a}\t{b}\n" for a, b in phrases)).pairs
    assert [second for _, second in pairs[:8]] == "testa capo strada via pietra sasso faccia viso".split()  # noqa: SIM905
    assert pairs[8:] == phrases
    rare = "".join(f"w{number}\tp{number}x\n" for number in range(500)) + "sure\tsì, certo\nthanks\tgrazie, caro\n"
    assert read(rare).pairs[-2:] == [("sure", "sì, certo"), ("thanks", "grazie, caro")]


letters = st.text("abcéñ", min_size=3, max_size=6)
entries = st.dictionaries(letters, st.lists(letters, min_size=1, max_size=3, unique=True), min_size=1, max_size=8)


@given(
    entries,
    st.sampled_from(["; ", ";", " / ", "|", "\n"]),
    st.sampled_from(["", " {m}", " (rare)"]),
    st.sampled_from(",\t;"),
)
def test_several_words_a_cell_give_the_clean_files_pairs(read, entries, divider, note, separator):
    rows = [(word, f'"{divider.join(other + note for other in others)}"') for word, others in entries.items()]
    content = "".join(separator.join(row) + "\n" for row in [("English", "Italian"), *rows])
    assert read(content).pairs == [(word, other) for word, others in entries.items() for other in others]


def test_cells_of_several_words_between_spaces(read):
    assert len(read("dog cane\nface faccia; viso\nroad strada / via\ncat gatto\nfox volpe\n").pairs) == 7


@pytest.mark.parametrize("separator", [" = ", " - ", " – ", " -> ", " :: ", ": "])
def test_a_typed_list(read, separator):
    pairs = [("ice cream", "gelato"), ("x-ray", "radiografia"), ("dog", "cane")]
    assert read("My words\n" + "".join(f"{a}{separator}{b}\n" for a, b in pairs)).pairs == pairs


def test_stray_quotes_swallow_no_lines(read):
    assert len(read('"so\tcosì\ndog\tcane\nsaid"\tdisse\n').pairs) == 3


def test_ankis_own_columns_are_no_words(read):
    content = "#deck column:1\n#guid column:2\nAnimals\tabc\tdog\tcane\nHomes\tdef\thouse\tcasa\n"
    assert read(content).pairs == [("dog", "cane"), ("house", "casa")]


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("a,b,c,d", "b,D"),
        ("lemma,Term (English),example,Translation (Italian)", None),
        ("notes,word_en,Italian definition,word_it", None),
        ("Category,English (US),Italian example,Italian (formal)", None),
        ("#,Word,IPA,Meaning", None),
        ("id,English,Spanish,Italian", "Italian,English"),
    ],
)
def test_headings_or_columns_choose(read, header, columns):
    content = f"{header}\nx,dog,perro,cane\ny,cat,gato,gatto\n"
    assert read(content, columns=columns).pairs == [("dog", "cane"), ("cat", "gatto")]


def test_columns_name_the_score_and_the_sense(read):
    file = read("river\triva\t3\tbank\tn\n", columns="4,2,3,gloss=1,part=5")
    assert file.pairs == [("bank", "riva")]
    assert file.details.to_pylist() == [{"score": 3, "part": "n", "sense": None, "gloss": "river"}]
    with pytest.raises(UdictError, match=r"no column '9'.*4 \('bank'\)"):
        read("river\triva\t3\tbank\tn\n", columns="4,9")


def test_a_fourth_column_of_counts_is_a_score_and_no_sense(read):
    file = read("dog\tcane\tn\t1\ncat\tgatto\tn\t12\nfox\tvolpe\tn\t3\n")
    assert file.details["score"].to_pylist() == [1, 12, 3]


def test_most_lines_bad_is_a_misreading(read):
    with pytest.raises(UdictError, match=r"3 lines are bad and only 1 are not.*line 3"):
        read("eng,ita\ndog,cane\n" + "big,grande,grosso\n" * 3, skip_bad=True)


def test_a_row_of_many_languages_is_one_meaning(home, world):
    content = "ID,English,isiZulu,Sepedi,afr,zul_pos\nA1,feather,usiba / uthi,lefofa,veer,n\nA2,dog,,mpša,hond,\n"
    result = udict.ingest_pairs(home, world.write("terms.csv", content), name="d")
    assert (result.meanings, result.dictionary.languages) == (2, ("afr", "eng", "nso", "zul"))
    (entry,) = udict.translate(home, "veer", "afr", "zul")
    assert [found.word for found in entry.attested] == ["usiba", "uthi"]


def test_many_files_take_their_languages_from_their_names(home, world, cli):
    senses = "bank\tbanca\tn\t1\tfor money\nbank\triva\tn\t2\tof a river\nbank\tsponda\tn\t2\tof a river\n"
    files = [world.write("eng-ita.tsv", senses), world.write("en_wo.tsv", "water\tndox\n")]
    assert "(eng, ita, wol): 3 entries read" in cli("ingest", "pairs", *files, "--name", "d").stdout
    (entry,) = udict.translate(home, "bank", "eng", "ita")
    assert {found.word: found.senses[0][:2] for found in entry.attested} == {
        "banca": ("for money", "n"),
        "riva": ("of a river", "n"),
        "sponda": ("of a river", "n"),
    }
    assert "leave out --langs" in cli("ingest", "pairs", *files, "--name", "d", "--langs", "eng,ita", fails=True).stderr
    good, nameless = world.write("eng-spa.tsv", "dog\tperro\n"), world.write("words.tsv", "dog\tcane\n")
    assert "give --langs" in cli("ingest", "pairs", good, nameless, "--name", "d", fails=True).stderr
    assert "spa" not in udict.info(home).languages


@pytest.mark.parametrize(
    ("name", "languages"),
    [
        ("en-it.0-5000.txt", ("eng", "ita")),
        ("yacle.train.freq.5k.fi-ru.tsv", ("fin", "rus")),
        ("eng2fra.txt", ("eng", "fra")),
        ("English to Wolof.csv", ("eng", "wol")),
        ("apertium-spa-ita.spa-ita.dix", ("spa", "ita")),
        ("my-words.csv", None),
        ("en-it-es.csv", None),
    ],
)
def test_the_languages_in_a_name(name, languages):
    assert languages_in_name(name) == languages


def test_a_first_entry_is_not_taken_for_two_codes(read):
    assert read("ADN\tDNR\nchat\tkatė\n", (), name="fra-lit.tsv").pairs == [("ADN", "DNR"), ("chat", "katė")]
    assert read("cat\tkat\ndog\thond\n", (), name="en-nl.tsv").languages == ["eng", "nld"]
    assert read("eng\tdik\nwater\tpïu\n", ()).languages == ["eng", "dik"]
    with pytest.raises(UdictError, match="give --langs"):
        read("ADN\tDNR\nchat\tkatė\n", ())


def test_rows_that_name_their_languages(read):
    rows = [("it", "en", "cane", ["dog", "hound"]), ("it", "wo", "acqua", ["ndox"])]
    lines = [json.dumps(dict(zip(("sl", "tl", "src", "trgs"), row, strict=True))) + "\n" for row in rows]
    assert read("".join(lines)).pairs == [("dog", "cane"), ("hound", "cane")]
    assert read(lines[1] * 2, ()).languages == ["ita", "wol"]
    with pytest.raises(UdictError, match="several language pairs"):
        read("".join(lines), ())


@pytest.mark.parametrize(
    "content",
    [
        [{"id": 1, "translation": {"en": "dog", "it": "cane"}}],
        {"title": "Words", "entries": [{"word": "dog", "translations": ["cane"]}]},
        [["dog", "cane"]],
        {"dog": "cane"},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_document(read, content, indent):
    assert read(json.dumps(content, indent=indent)).pairs == [("dog", "cane")]


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pa.table({"it": ["cane"], "en": ["dog"]}), tmp_path / "t.parquet")
    assert read_pairs(tmp_path / "t.parquet", ("eng", "ita")).pairs == [("dog", "cane")]


def test_merged_cells(workbook):
    rows = [["My words"], ["English", "Italian"], ["face", "faccia", "viso"], [None, "volto"], ["dog", "cane"]]
    file = read_pairs(workbook(merged=["A1:C1", "B2:C2", "A3:A4"], words=rows))
    assert file.pairs == [("face", "faccia"), ("face", "viso"), ("face", "volto"), ("dog", "cane")]


def test_several_sheets(workbook):
    animals = [["English", "Italian"], ["dog", "cane"]]
    homes = [["Italian", "English"], ["casa", "house"]]
    file = read_pairs(workbook(about=[["Made for a test"]], animals=animals, homes=homes))
    assert file.pairs == [("dog", "cane"), ("house", "casa")]
    bare = workbook(one=animals[1:], two=[["cat", "gatto"]])
    with pytest.raises(UdictError, match=r"several sheets.*'one'.*'two'.*--sheet"):
        read_pairs(bare, ("eng", "ita"))
    assert read_pairs(bare, ("eng", "ita"), sheet="Two").pairs == [("cat", "gatto")]
