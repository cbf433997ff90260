"""TEI, LIFT, Wiktextract and Apertium."""

import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from udict.base.errors import UdictError
from udict.data import volumes
from udict.formats.readers.dictionaries import apertium, lift, tei, wiktextract
from udict.formats.readers.dictionaries.equivalents import equivalents
from udict.formats.readers.dictionaries.reading import Reading

TEI = """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "absent.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><availability><p>Under <ref>CC0</ref>.</p></availability></teiHeader><text><body>
<entry><form><orth>bank</orth><form type="infl"><orth>banks</orth></form></form><gramGrp><pos>n</pos></gramGrp>
  <sense><cit type="trans"><quote>banca</quote></cit><sense><def>for money</def></sense>
    <cit type="example"><quote>at the bank</quote><cit type="trans"><quote>in banca</quote></cit></cit></sense>
  <sense><cit type="trans"><quote>riva, sponda</quote></cit><def>of a river</def></sense>
  <re><form><orth>bank note</orth></form><sense><cit><quote type="trans">banconota</quote></cit></sense></re>
</entry>
<entry><form><orth>R&amp;D</orth></form><sense><def>ricerca; sviluppo</def></sense></entry>
<entry><form><orth>see</orth></form></entry>
</body></text></TEI>"""
LIFT = """<lift version="0.13"><header><ranges><range id="x"><entry/></range></ranges></header>
<entry><lexical-unit><form lang="wo"><text>ndo</text></form><form lang="wo-fonipa"><text>ⁿdɔx</text></form>
  </lexical-unit><citation><form lang="wo"><text>ndox</text></form></citation>
  <sense><grammatical-info value="Noun"/><gloss lang="en"><text>water</text></gloss>
    <gloss lang="fr"><text>eau</text></gloss>
    <definition><form lang="en"><text>what <span>one</span> drinks</text></form></definition>
    <example><form lang="wo"><text>naan ndox</text></form></example>
    <subsense><definition><form lang="en"><text>juice; sap</text></form></definition></subsense></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="wo"><text>x</text></form></lexical-unit>
  <sense><gloss lang="en"><text>gone</text></gloss></sense></entry></lift>"""
DIX = """<dictionary><pardefs><pardef n="number"><e><p><l><s n="sg"/></l><r><s n="sg"/></r></p></e></pardef>
<pardef n="ending"><e><p><l>o</l><r>a</r></p></e></pardef></pardefs><section>
<e r="LR"><p><l>ama<g><b/>de<b/>casa</g><s n="n"/><s n="f"/></l><r>casalinga<s n="n"/></r></p><par n="number"/></e>
<e><i>Roma<s n="np"/></i></e>
<e><i>gat</i><par n="ending"/></e><e><re>[0-9]+</re></e><e i="yes"><p><l>a</l><r>b</r></p></e>
</section></dictionary>"""
WIKTIONARY = "".join(
    json.dumps(entry) + "\n"
    for entry in [
        {
            "word": "bank",
            "lang": "English",
            "lang_code": "en",
            "pos": "noun",
            "translations": [
                {"code": "it", "sense": "for money", "word": "banca"},
                {"lang_code": "es", "sense": "for money", "word": "banco"},
                {"lang_code": "gem-pro", "sense": "for money", "word": "*bankiz"},
                {"lang_code": "fr", "sense": "for money", "note": "no word"},
            ],
            "senses": [{"glosses": ["An edge."], "translations": [{"lang_code": "it", "word": "riva"}]}],
        },
        {"title": "Bank", "redirect": "bank"},
        {"word": "vivir", "lang_code": "es", "pos": "verb", "senses": [{"glosses": ["to live; to be alive"]}]},
        {"word": "vivo", "lang_code": "es", "senses": [{"glosses": ["first person"], "form_of": [{"word": "vivir"}]}]},
    ]
)
SAMPLES = {tei: TEI, lift: LIFT, apertium: DIX, wiktextract: WIKTIONARY}


def parsed(parser, content, name="spa-ita.xml", languages=(), **options):
    stream = io.BufferedReader(io.BytesIO(content.encode() if isinstance(content, str) else content))
    found = parser.meanings(stream, Reading(name, name, languages), **options)
    return [(" ".join(f"{lang}:{word}" for lang, word in one.words), one.gloss, one.part) for one in found]


def test_tei():
    assert parsed(tei, TEI, "eng-ita.tei") == [
        ("eng:bank ita:banca", "for money", "n"),
        ("eng:bank ita:riva ita:sponda", "of a river", "n"),
        ("eng:bank note ita:banconota", None, None),
        ("eng:R&D ita:ricerca ita:sviluppo", None, None),
    ]
    assert parsed(tei, TEI, "eng-ita.tei", ["ita", "eng"]) == parsed(tei, TEI, "words.tei", ["eng", "ita"])
    stated = TEI.replace('<cit type="trans"><quote>banca', '<cit type="trans" xml:lang="es"><quote>banca')
    assert parsed(tei, stated, "eng-ita.tei")[0][0] == "eng:bank spa:banca"
    with pytest.raises(UdictError, match="does not tell its languages"):
        parsed(tei, TEI, "words.tei")


def test_lift():
    expected = [
        ("wol:ndox eng:water fra:eau", "what one drinks", "Noun"),
        ("wol:ndox eng:juice eng:sap", "juice; sap", "Noun"),
    ]
    assert parsed(lift, LIFT) == expected
    uncoded = LIFT.replace('"wo', '"qaa-x-own')
    assert parsed(lift, uncoded, languages=["wol", "eng", "fra"]) == expected
    with pytest.raises(UdictError, match=r"'qaa-x-own'.*--langs"):
        parsed(lift, uncoded)


def test_apertium():
    assert parsed(apertium, DIX) == [
        ("spa:ama de casa ita:casalinga", None, "noun"),
        ("spa:Roma ita:Roma", None, "name"),
    ]
    with pytest.raises(UdictError, match="inflects one language"):
        parsed(apertium, DIX.replace("<e", '<e lm="x"'))


def test_wiktextract():
    assert parsed(wiktextract, WIKTIONARY) == [
        ("eng:bank ita:banca spa:banco", "for money", "noun"),
        ("eng:bank ita:riva", "An edge.", "noun"),
        ("spa:vivir eng:live eng:be alive", "to live; to be alive", "verb"),
    ]
    assert parsed(wiktextract, WIKTIONARY, languages=["ita", "spa"]) == [("ita:banca spa:banco", "for money", "noun")]
    with pytest.raises(UdictError, match=r"line 5: it is not JSON.*--skip-bad"):
        parsed(wiktextract, WIKTIONARY + '{"word": "cut')
    assert len(parsed(wiktextract, WIKTIONARY + '{"word": "cut', skip_bad=True)) == 3
    with pytest.raises(UdictError, match="most lines"):
        parsed(wiktextract, WIKTIONARY + "dog\tcane\n" * 5, skip_bad=True)


def test_the_glosses_of_another_edition_are_not_english():
    entry = {"word": "dog", "lang": "Englisch", "lang_code": "en", "senses": [{"glosses": ["Hund"]}]}
    assert parsed(wiktextract, json.dumps(entry))[0][0] == "eng:dog deu:Hund"
    greek = json.dumps(entry | {"lang": "English", "senses": [{"glosses": ["σκύλος"]}]})
    with pytest.raises(UdictError, match="--glosses"):
        parsed(wiktextract, greek)
    assert parsed(wiktextract, greek, glosses="ell")[0][0] == "eng:dog ell:σκύλος"


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ("to live in, reside (formal)", ["live in", "reside"]),
        ("snow, the white noise on a television, static", ["snow"]),
        ("A wagon; a four-wheeled cart for hauling loads.", ["wagon"]),
        ("a small, furry animal", []),
        ("a male given name", []),
        ("synonym of perro", []),
    ],
)
def test_the_translations_in_a_definition(definition, words):
    assert equivalents(definition, "eng") == words


@pytest.mark.parametrize(
    "declaration", ['<!ENTITY x "text">', '<!ENTITY x SYSTEM "secret.txt">', '<!ENTITY % p SYSTEM "more.dtd"> %p;']
)
@pytest.mark.parametrize("parser", [tei, lift, apertium])
def test_no_entity_is_expanded(parser, declaration, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "more.dtd").write_text('<!ENTITY x "text">')
    with pytest.raises(UdictError, match=r"line \d: it has the entity 'x'"):
        parsed(parser, f"<!DOCTYPE a [{declaration}]>\n<a><entry><e>&x;</e></entry></a>")


def test_xml_past_its_limits_is_refused():
    with pytest.raises(UdictError, match="100 elements deep"):
        parsed(tei, "<entry>" + "<sense>" * 5000)
    with pytest.raises(UdictError, match="no entry ends within 16 MB"):
        parsed(tei, "<entry>" + "x" * 2**25)
    with pytest.raises(UdictError, match=r"line 4: .*ends too early"):
        parsed(tei, TEI[: TEI.index("<gramGrp>")])


def test_a_dictionary_in_an_archive_keeps_its_senses_and_licence(any_database, home, tmp_path, cli):
    with tarfile.open(tmp_path / "freedict-eng-ita-1.0.src.tar.xz", "w:xz") as archive:
        for name, content in {"x/Makefile": b"all:", "x/eng-ita.tei": TEI.encode()}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    said = cli("ingest", "tei", archive.name).output
    assert "Licence: Under CC0." in said and "without a headword or a translation: 1" in said
    (entry,) = udict.translate(home, "riva", "ita", "eng")
    assert entry.attested[0].senses[0][:2] == ("of a river", "n")
    assert "already there" in cli("ingest", "tei", archive.name).stdout


def test_xml_can_be_downloaded(server):
    server.files["/eng-ita.tei"] = TEI.encode()
    with udict.Home() as home:
        assert udict.ingest(home, "tei", f"{server.url}/eng-ita.tei").meanings == 4


def test_a_file_of_another_format_is_told_its_command(world, cli):
    assert "`udict ingest lift`" in cli("ingest", "tei", world.write("eng-ita.xml", LIFT), fails=True).stderr
    assert (
        "`udict ingest apertium`" in cli("ingest", "vectors", world.write("v", DIX), "--lang", "eng", fails=True).stderr
    )


def test_a_large_file_is_stored_and_corrected_in_volumes(any_database, home, world, monkeypatch):
    monkeypatch.setattr(volumes, "WORDS_PER_VOLUME", 2)
    assert udict.ingest(home, "wiktextract", world.write("w.jsonl", WIKTIONARY)).added == 3
    changed = udict.ingest(home, "wiktextract", world.write("w.jsonl", WIKTIONARY.replace("riva", "sponda")))
    assert (changed.added, changed.removed) == (1, 1)
    assert udict.pairs(home, "eng,ita")["second"].to_pylist() == ["banca", "sponda"]
    assert not list(home.cache.glob("*/*/*.meanings"))


edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.floats(0, 1), st.integers(0, 30)), max_size=3)


@pytest.mark.parametrize("parser", SAMPLES, ids=lambda parser: parser.__name__.rpartition(".")[2])
@given(edits=edits, swap=st.sampled_from([("", ""), ('"it"', "7"), ("[{", "[1,{"), ('"en"', '""'), ("text", "form")]))
def test_a_damaged_file_is_read_or_refused(parser, edits, swap):
    content = SAMPLES[parser].replace(*swap).encode()
    for where, length, source, copied in edits:
        start, origin = (int(share * len(content)) for share in (where, source))
        content = content[:start] + content[origin : origin + copied] + content[start + length :]
    try:
        found = parsed(parser, content)
    except UdictError as error:
        assert "spa-ita.xml" in str(error)
    else:
        assert all(len({word[:3] for word in words.split() if word[3:4] == ":"}) > 1 for words, _, _ in found)
