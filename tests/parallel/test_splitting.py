import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parallel import made_up
from udict.parallel.splitting import split_words, word_spans


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("«Ñu ne ko: jàmm!»", "Ñu ne ko jàmm"),
        ("John’s dog isn't well-fed.", "John’s dog isn't well fed"),
        ("Ri ja' k'o pa ri k'iche'.", "Ri ja' k'o pa ri k'iche'"),
        ("xutzˈibaj waˈ", "xutzˈibaj waˈ"),
        ("ka 'ina o‘zbek", "ka 'ina o‘zbek"),
        ("He said 'come here' and ‘go’.", "He said come here and go"),
        ("kɔ̃ dɛ̈t हिन्दी भाषा", "kɔ̃ dɛ̈t हिन्दी भाषा"),
        ("می\u200cخواهم col·lecció", "می\u200cخواهم col·lecció"),
        ("144,000 men, 3.5 days.Then", "144,000 men 3.5 days Then"),
        ('<i class="a">Un</i>&nbsp;\x1b[32mperro & 1 < 2', "Un perro 1 2"),
        ("我们 是 朋友。", "我们 是 朋友"),
        ("ภาษา\u200bไทย", "ภาษา ไทย"),
    ],
)
def test_words_keep_their_marks_and_apostrophes(sentence, expected):
    assert split_words(sentence) == expected.split(" ")


@given(st.text(st.sampled_from("aB1'‘’ .,\u0301") | st.characters()))
def test_spans_are_the_words(sentence):
    assert [sentence[start:end] for start, end in word_spans(sentence)] == split_words(sentence)


def test_only_a_name_keeps_its_capital():
    text = made_up.text("eng", ["The dog saw Marta.", "Marta saw the dog’s bowl", "Then the dog's bowl fell"])
    counts = dict(zip(text.vocabulary, text.counts.tolist(), strict=True))
    assert (counts["the"], counts["Marta"], counts["then"]) == (3, 2, 1)
    assert counts.get("dog's", 0) + counts.get("dog’s", 0) == 2
    assert len(counts) == 8
