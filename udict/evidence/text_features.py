"""The features of the evidence `text`. All are 0 for a word of which the texts say nothing."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from udict.data.spelling import in_latin, likeness
from udict.data.vectors import MISSING
from udict.data.words import folding
from udict.evidence.base import Candidates
from udict.evidence.text_search import Listed, TextSearch
from udict.graph.walks import pair_keys
from udict.parallel.tally import Tally

_COMPARED = 6  # of a word's likeliest translations, with the spelling of each candidate


def text_features(search: TextSearch, candidates: Candidates) -> dict[str, np.ndarray]:
    texts, places = candidates.distinct
    words = search.links.target.find(texts)[places]
    keys = np.where(words == MISSING, -1, pair_keys(candidates.queries, words))
    features = _of_links(search, candidates, words, keys)
    features |= _of_forms(search, candidates, keys)
    features |= _of_lists(search, candidates)
    for name in ("pooled share", "share of the candidate", "occurrences of the candidate"):
        features[f"a headword's {name}"] = features["a headword"] * features[name]
    has_say = search.pooled.totals(len(search.question.words))[candidates.queries] > 0
    return {name: column * has_say for name, column in features.items()}


def _of_links(search: TextSearch, candidates: Candidates, words: np.ndarray, keys: np.ndarray) -> dict[str, np.ndarray]:
    queries = candidates.queries
    occurrences = search.occurrences[queries]
    is_written = words != MISSING
    own_occurrences, own_links = search.links.target_totals[:, words] * is_written
    count = search.own.at(keys)
    of_kin = search.of_kin.at(keys)
    all_links = search.own.totals(len(search.question.words))[queries]
    forward = count / (occurrences + 1)
    backward = count / (own_occurrences + 1)
    return {
        "score": np.minimum(search.pooled.at(keys) + search.of_longer.at(keys) / 10, 1),
        "has a say": np.ones(len(keys)),
        "links": _scaled(count, 0.1),
        "share of the word": 3 * forward,
        "share of the word's links": 3 * np.sqrt(count / (all_links + 0.1)),
        "share of the candidate": 3 * np.sqrt(backward),
        "mutual share": _scaled(forward * backward, 0.001),
        "pooled share": _scaled(search.pooled.at(keys), 0.005),
        "share of the word's kin": _scaled(of_kin / (search.kin_occurrences[queries] + 1), 0.02),
        "the word has shorter kin": search.shorter_kin.totals(len(search.question.words))[queries] > 0,
        "share of its shorter kin": _scaled(search.links.shares(search.shorter_kin).at(keys), 0.02),
        "candidate's share with kin": 3 * np.sqrt((count + of_kin) / (own_occurrences + 1)),
        "through third languages": _scaled(search.bridged.at(keys), 0.01),
        "has third languages": np.full(len(keys), bool(search.routes)),
        "occurrences of the word": _scaled(occurrences, 1),
        "linked share of the word": 2 * all_links / (occurrences + 1),
        "the candidate occurs": is_written,
        "occurrences of the candidate": _scaled(own_occurrences, 1),
        "unlike frequency": np.abs(np.log((own_occurrences + 1) / (occurrences + 1))) / 2,
        "linked share of the candidate": 2 * own_links / (own_occurrences + 1),
    }


def _of_forms(search: TextSearch, candidates: Candidates, keys: np.ndarray) -> dict[str, np.ndarray]:
    """A dictionary's form of a word may be rare in the text, while the other forms have the links."""
    texts, places = candidates.distinct
    latin = np.array(list(map(in_latin, texts)), object)[places]
    asked = np.array(list(map(in_latin, search.question.words)), object)[candidates.queries]
    alike = 4 * np.maximum(likeness(asked, latin) - 0.4, 0)
    is_name = np.array([text[:1].isupper() for text in texts], bool)[places]
    written = ("" if word == MISSING else search.links.source.words[word] for word in search.numbers.tolist())
    asks_name = np.array([word[:1].isupper() for word in written], bool)[candidates.queries]
    forms = list(map(folding(search.question.target), texts))
    stems = list(map(search.target_forms.stem, forms))
    return {
        "share of longer forms": _scaled(search.of_longer.at(keys), 0.02),
        "share of like spellings": _scaled(_of_like_spellings(search, candidates, latin), 0.02),
        "share of its stem": _scaled(_of_stem(search, candidates, stems), 0.02),
        "length of the candidate": np.log1p(list(map(len, forms)))[places],
        "spelt alike": alike,
        "a name": is_name,
        "a name that is spelt alike": is_name * alike,
        "both are names": is_name & asks_name,
        "only one is a name": is_name != asks_name,
    }


def _of_like_spellings(search: TextSearch, candidates: Candidates, latin: np.ndarray) -> np.ndarray:
    best = search.pooled.best(_COMPARED)
    firsts = np.searchsorted(best.rows, candidates.queries)
    sizes = np.searchsorted(best.rows, candidates.queries, "right") - firsts
    owners, ranks = np.nonzero(np.arange(_COMPARED) < sizes[:, None])
    entries = firsts[owners] + ranks
    words = search.links.target.words
    theirs = np.array([in_latin(words[word]) for word in best.columns.tolist()], object)
    alike = likeness(latin[owners], theirs[entries])
    return np.bincount(owners, best.amounts[entries] * np.maximum(2 * alike - 1, 0), len(candidates))


def _of_stem(search: TextSearch, candidates: Candidates, stems: list[str]) -> np.ndarray:
    numbers = {stem: number for number, stem in enumerate(stems)}
    best = search.pooled.best(3 * _COMPARED)
    forms = search.links.target.forms
    families = [numbers.get(search.target_forms.stem(forms[word]), len(stems)) for word in best.columns.tolist()]
    shares = Tally.of(best.rows, np.array(families, np.int64), best.amounts)
    own = np.array([numbers[stem] for stem in stems], np.int64)[candidates.distinct[1]]
    return shares.at(pair_keys(candidates.queries, own))


def _of_lists(search: TextSearch, candidates: Candidates) -> dict[str, np.ndarray]:
    """What the known pairs of other words say."""
    fold = folding(search.question.target)
    pairs = list(zip(candidates.queries.tolist(), map(fold, candidates.texts), strict=True))
    degrees = search.degrees(candidates.queries, candidates.texts)
    return {
        "a headword": degrees > 0,
        "a headword of several meanings": np.log1p(np.minimum(degrees, 4)),
        "listed for the word's kin": _scaled(_looked_up(search.listed_for_kin, pairs, fold), 0.1),
        "listed for a rival": _scaled(_looked_up(search.listed_for_rivals, pairs, fold), 0.005),
        "listed for a synonym": _scaled(_looked_up(search.listed_for_synonyms, pairs, fold), 0.005),
    }


def _looked_up(listed: Listed, pairs: list[tuple[int, str]], fold: Callable[[str], str]) -> np.ndarray:
    by_form: Listed = defaultdict(float)
    for (query, text), amount in listed.items():
        by_form[query, fold(text)] += amount
    return np.array([by_form.get(pair, 0) for pair in pairs])


def _scaled(amounts: np.ndarray, unit: float) -> np.ndarray:
    return np.log1p(amounts / unit) / 2
