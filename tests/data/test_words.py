"""The one rule for whether two spellings are one word."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from udict.data.words import fold
from udict.evaluation.scores import find_test_words

SAME = [
    ("tur", "Işık", "ışık"),
    ("tur", "İnsan", "insan"),
    ("tur", "i\u0307nsan", "insan"),
    ("eng", "İstanbul", "istanbul"),
    ("rus", "вода\u0301", "вода"),
    ("rus", "Е\u0308\u0301лка", "ёлка"),
    ("ukr", "Украї\u0301на", "україна"),
    ("arb", "كِتَاب", "كتاب"),
    ("heb", "סֵפֶר", "ספר"),
    ("fra", "aujourd’hui", "aujourd'hui"),
    ("quc", "kʼi", "k'i"),
    ("eng", "ice cream", "Ice_Cream"),
    ("ita", "citta\u0300", "città"),
]
DIFFERENT = [
    ("spa", "año", "ano"),
    ("spa", "papá", "papa"),
    ("tur", "KIR", "kir"),
    ("rus", "все", "всё"),
    ("rus", "мой", "мои"),
    ("bul", "ѝ", "и"),
    ("mkd", "ќе", "ке"),
    ("ydd", "אַ", "אָ"),
    ("arb", "سأل", "سال"),
    ("deu", "Maße", "Masse"),
    ("quc", "k'i", "ki"),
]


def vectors_of(words, lang):
    return udict.Vectors(words, np.eye(len(words), dtype="f")).in_language(lang)


@pytest.mark.parametrize(("lang", "typed", "stored"), SAME + DIFFERENT)
def test_vectors_and_dictionaries_agree_on_what_one_word_is(home, lang, typed, stored):
    is_same = (lang, typed, stored) in SAME
    assert vectors_of([stored], lang).find([typed]).tolist() == [0 if is_same else -1]
    meanings = [udict.Meaning([(lang, stored), ("swh", "neno")])]
    udict.ingest_lexicon(home, udict.Lexicon.of([udict.Source("s")], meanings), name="d")
    assert bool(udict.translate(home, typed, lang, "swh")[0].attested) == is_same


def test_the_exact_form_wins_and_then_the_one_with_the_same_marks():
    vectors = vectors_of(["замок", "за\u0301мок", "замо\u0301к"], "rus")
    assert vectors.find(["замо\u0301к", "Замо\u0301к", "Замок", "за\u0300мок"]).tolist() == [2, 2, 0, 0]


def test_a_capitalised_test_word_may_have_optional_marks():
    vectors = vectors_of(["Москва", "вода", "дом", "роза"], "rus")
    assert find_test_words(vectors, ["Москва\u0301", "вода", "дом", "Роза"]).tolist() == [0, 1, 2, -1]


@given(st.text("aIİıi\u0307еёи\u0301\u0300’_ Σ\u064eאַ"), st.sampled_from(["eng", "tur", "rus", "bul", "arb", "heb"]))
def test_a_folded_word_finds_itself(word, lang):
    assert vectors_of([word], lang).find([word, word]).tolist() == [0, 0]
    assert fold(word.replace("_", " ").replace("’", "'"), lang) == fold(word, lang)
