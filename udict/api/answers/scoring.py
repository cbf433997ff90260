"""Scoring the answers from all the evidence."""

from collections import defaultdict
from collections.abc import Sequence

from udict.api.answers.witnesses import Witnesses
from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.vectors import MISSING
from udict.data.words import fold
from udict.evaluation.scores import SHOWN, Answer, Score, check_ks
from udict.model.model import Model
from udict.ranking.predicting import COMBINED


def score_combined(
    witnesses: Witnesses, pairs: Sequence[tuple[str, str]], link: LanguagePair, ks: Sequence[int]
) -> Score:
    """Every test word counts, answered or not, in any of its spellings. Its own entries are hidden."""
    check_ks(ks)
    if silence := witnesses.silence(*link):
        raise UdictError(silence)
    spellings: dict[str, str] = {}
    expected: dict[str, dict[str, str]] = defaultdict(dict)
    for word, translation in pairs:
        expected[spellings.setdefault(fold(word, link[0]), word)][fold(translation, link[1])] = translation
    words = list(expected)
    model = witnesses.model(*link)
    has_vectors = model is not None and link[0] in model.maps
    rows = model.vectors[link[0]].find(words).tolist() if model and has_vectors else [MISSING] * len(words)

    answers = []
    predictions = witnesses.predictor(*link).predict(words, *link, max(ks))  # a rejection is an own entry too
    for word, row, found in zip(words, rows, predictions, strict=True):
        forms = (fold(guess.word, link[1]) for guess in found)
        rank = next((place for place, form in enumerate(forms, 1) if form in expected[word]), None)
        predicted = [guess.word for guess in found[:SHOWN]]
        frequency_rank = None if row == MISSING else row + 1
        answers.append(Answer(word, frequency_rank, rank, list(expected[word].values()), predicted))
    trained = _trained_queries(model, pairs, link)
    return Score(*link, COMBINED, sorted(set(ks)), len(words), trained, answers, witnesses.refusal(*link))


def _trained_queries(model: Model | None, pairs: Sequence[tuple[str, str]], link: LanguagePair) -> int:
    if not (model and set(link) <= model.maps.keys()):
        return 0
    left, right = (model.vectors[lang].find(pair[side] for pair in pairs) for side, lang in enumerate(link))
    return len(model.seen.trained_queries(link, Pairs.of(left, right)))
