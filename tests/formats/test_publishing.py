"""The formats that people read, as outside programs and `udict ingest` see them."""

import json
import shutil
import subprocess

import openpyxl
import pytest
from lxml import etree

import udict
from tests.evidence.test_paths import add
from tests.evidence.test_text import ENGLISH, WOLOF, shelve

HOSTILE = '</script><b>"x" & y</b>; (z), =1'
SENSES = """English,Italian,part of speech,gloss
bank,banca,noun,keeps money
bank,riva,noun,beside a river
Éclair,bignè,noun,
zoo,zoo,,
"""
TEI = {"t": "http://www.tei-c.org/ns/1.0"}


@pytest.fixture
def shelf(home, tmp_path):
    """Four attested entries, `water`, which is only predicted, and one that is accepted."""
    (tmp_path / "senses.csv").write_text(SENSES, "utf-8")
    udict.ingest_pairs(home, tmp_path / "senses.csv", name="senses", licence="CC BY 4.0")
    for pivot, word in (("fra", "eau"), ("spa", "agua"), ("deu", "Wasser")):
        add(home, tmp_path, f"eng,{pivot}", f"water={word}", name=pivot, licence="CC0")
        add(home, tmp_path, f"{pivot},ita", f"{word}=acqua", name=pivot)
    udict.accept(home, "=SUM(1)", HOSTILE, "eng,ita")
    return home


def publish(home, file, **options):
    udict.export_dictionary(home, output=file, langs="eng,ita", **{"min_confidence": 0.1} | options)
    return file


def attested(home):
    found = udict.translate(home, ["bank", "Éclair", "zoo", "=SUM(1)", "water"], "eng", "ita")
    entries = ((one.word, entry) for one in found for entry in one.as_json()["translations"])
    return {
        (word, entry["word"], entry.get("sense", {}).get("gloss"), entry.get("sense", {}).get("part"))
        for word, entry in entries
        if entry["kind"] == "attested"
    }


@pytest.mark.parametrize(("name", "reader"), [("out.lift", "lift"), ("out.tei", "tei"), ("out.xlsx", "pairs")])
def test_what_is_attested_comes_back_whole(shelf, tmp_path, cli, name, reader):
    cli("--home", tmp_path / "other", "ingest", reader, publish(shelf, tmp_path / name), "--name", "again")
    with udict.Home(tmp_path / "other", offline=True) as other:
        assert attested(other) == attested(shelf)
        assert ("bank", "riva", "beside a river", "noun") in attested(other)


def test_lift_by_an_outside_reader(shelf, tmp_path):
    tree = etree.parse(publish(shelf, tmp_path / "out.lift"))
    assert tree.xpath("//entry[lexical-unit/form/text='bank']/sense/gloss[@lang='it']/text/text()") == ["banca", "riva"]
    assert tree.xpath("//sense[trait/@value='predicted']/gloss/text/text()") == ["acqua"]
    assert HOSTILE in tree.xpath("//gloss/text/text()")
    assert "CC BY 4.0" in tree.findtext("header/description/form/text")


def test_tei_by_an_outside_reader(shelf, tmp_path):
    find = etree.XPathEvaluator(etree.parse(publish(shelf, tmp_path / "out.tei")), namespaces=TEI)
    assert find("//t:entry[t:form/t:orth='bank']/t:sense/t:def/text()") == ["keeps money", "beside a river"]
    assert find("//t:sense[t:note/@type='predicted']//t:quote/text()") == ["acqua"]
    assert all(licence in find("string(//t:availability)") for licence in ("CC BY 4.0", "CC0"))


def test_a_workbook_has_no_formula(shelf, tmp_path):
    entries, sources = openpyxl.load_workbook(publish(shelf, tmp_path / "out.xlsx")).worksheets
    assert not [cell for row in entries for cell in row if cell.data_type == "f"]
    kinds = {row[0]: row[4] for row in entries.values}
    assert (kinds["=SUM(1)"], kinds["water"]) == ("attested", "predicted")
    assert "CC BY 4.0" in str(list(sources.values))


def test_sdcv_finds_every_word(shelf, tmp_path):
    if not shutil.which("sdcv"):
        pytest.skip("needs sdcv")
    (folder := tmp_path / "stardict").mkdir()
    publish(shelf, folder / "out.ifo")

    def definition(word):
        command = ["sdcv", "-n", "-e", "-j", "-0", "-1", "-x", "--data-dir", folder, word]
        (found,) = json.loads(
            subprocess.check_output(command, env={"HOME": tmp_path, "PATH": "/usr/bin:/usr/local/bin"})
        )
        return found["definition"].strip()

    assert definition("bank").splitlines() == ["1. (noun) banca – keeps money", "2. (noun) riva – beside a river"]
    assert [definition(word) for word in ("Éclair", "zoo", "=SUM(1)")] == ["(noun) bignè", "zoo", HOSTILE]
    assert definition("water").startswith("predicted: acqua (")


def test_by_default_a_doubtful_prediction_is_left_out(shelf, tmp_path, cli):
    add(shelf, tmp_path, "eng,fra", "spring=source", name="more")
    add(shelf, tmp_path, "fra,ita", "source=fonte", "source=origine", "source=causa", name="more")
    for options, expected in (((), False), (("--for-review",), True)):
        cli("export", "dictionary", "--langs", "eng,ita", "-o", tmp_path / "out.lift", *options)
        assert ("spring" in (tmp_path / "out.lift").read_text("utf-8")) == expected


def test_an_entry_has_an_example_from_the_texts(home, tmp_path):
    shelve(home, tmp_path, "eng", "wol")
    options = {"headwords": ENGLISH[:1], "examples": True, "min_confidence": 0}
    udict.export_dictionary(home, output=tmp_path / "out.lift", langs="eng,wol", **options)
    sentence, translation = etree.parse(tmp_path / "out.lift").xpath("//example//text/text()")
    assert ENGLISH[0] in sentence and WOLOF[0] in translation
