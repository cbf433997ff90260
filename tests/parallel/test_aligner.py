from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parallel import made_up
from udict.graph.storage import Lists
from udict.parallel import aligner, posteriors
from udict.parallel.grids import LONGEST, Spans, grids_of
from udict.parallel.sightings import EXAMPLES, Sightings
from udict.parallel.slips import find_slip


def two_languages(change=lambda lines: lines):
    return made_up.library(
        *(("book", lang, made_up.text(lang, change(made_up.sentences(lang)))) for lang in ("eng", "wol"))
    )


def accuracy(library, source="eng", target="wol"):
    links = library.links(source, target)
    best = links.strengths(links.source.find(made_up.words(source))).listed(made_up.CONCEPTS, 1)
    return np.mean(
        [links.target.words[own[0][0]] == word for own, word in zip(best, made_up.words(target), strict=True)]
    )


@given(st.integers(1, 3), st.integers(1, 4), st.integers(0, 99))
def test_the_hidden_markov_model_equals_the_sum_over_all_alignments(positions, steps, seed):
    rng = np.random.default_rng(seed)
    emissions = rng.random((steps, positions, 1), np.float32) + 0.01
    unlinked = rng.random((steps, 1), np.float32)
    opening, jumps = posteriors._jumps(positions)
    expected = np.zeros((steps, positions))
    total = 0
    for states, linked in product(product(range(positions), repeat=steps), product([True, False], repeat=steps)):
        weight = opening[states[0], 0]
        for step, state in enumerate(states):
            weight *= emissions[step, state, 0] if linked[step] else unlinked[step, 0]
            if step:
                weight *= jumps[state, states[step - 1]] if linked[step] else state == states[step - 1]
        total += weight
        expected[np.arange(steps), states] += weight * np.array(linked)
    assert np.allclose(posteriors.by_jumps(emissions, unlinked)[:, :, 0], expected / total, atol=1e-5)


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300)), min_size=1, max_size=30))
def test_grids_hold_each_token_of_a_usable_pair_once(lengths):
    sizes = np.array(lengths).T
    tokens = tuple(Lists(np.append(0, np.cumsum(own)), np.arange(own.sum())) for own in sizes)
    spans = Spans.of(tokens, (np.arange(len(lengths)),) * 2)
    grids = [grid for part in spans.parts(20_000) for grid in grids_of(tokens, part)]
    usable = [row for row, pair in enumerate(lengths) if min(pair) and max(pair) <= 6 * (min(pair) + 4)]
    for own, side in zip(tokens, ("first", "second"), strict=True):
        sides = [getattr(grid, side) for grid in grids]
        assert sorted(word for one in sides for word in one.words[one.present]) == [
            t for row in usable for t in own[row]
        ]
        assert all(1 <= one.lengths.min() <= one.lengths.max() <= LONGEST for one in sides)


@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 64)), max_size=9), max_size=6))
def test_merging_keeps_each_count_and_the_best_examples(parts):
    def sighted(part):
        keys, chances = np.array(part, np.int64).reshape(-1, 2).T
        return Sightings.of(keys, (chances / 64).astype(np.float32), chances, np.ones(len(part)))

    merged = Sightings.merged(map(sighted, parts))
    for key in range(5):
        chances = sorted((chance for part in parts for own, chance in part if own == key), reverse=True)
        assert merged.counts[merged.keys == key].sum() == sum(chances) / 64
        assert merged.tokens[merged.keys == key].tolist() == chances[:EXAMPLES]


def test_both_directions_are_learnt_and_agree():
    library = two_languages()
    assert accuracy(library) == accuracy(library, "wol", "eng") == 1
    forward = library.links("eng", "wol")
    backward = library.links("wol", "eng")
    for word, translation in product(range(10), repeat=2):
        assert forward.count(word, translation) == backward.count(translation, word)
        assert forward.examples(word, translation) == [pair[::-1] for pair in backward.examples(translation, word)]
    occurrences, links = forward.source_totals
    assert np.all(links <= occurrences + 0.01)


def test_later_parts_learn_from_earlier_ones(monkeypatch):
    whole = two_languages().links("eng", "wol").source_totals[1].sum()
    monkeypatch.setattr(aligner, "PART_CELLS", 1500)
    library = two_languages()
    assert accuracy(library) == 1
    carried = library.links("eng", "wol").source_totals[1].sum()
    monkeypatch.setattr(aligner, "_CARRIED_COUNT", np.inf)
    assert two_languages().links("eng", "wol").source_totals[1].sum() < 0.7 * carried
    assert carried > 0.8 * whole


def test_paragraphs_are_aligned_piece_by_piece():
    assert accuracy(two_languages(lambda lines: [" ".join(lines[row : row + 30]) for row in range(0, 300, 30)])) > 0.9


def test_texts_of_several_names_count_together():
    halves = {"one": slice(150), "two": slice(150, None)}
    texts = [
        (name, lang, made_up.text(lang, made_up.sentences(lang)[rows]))
        for name, rows in halves.items()
        for lang in ("eng", "wol")
    ]
    library = made_up.library(("alone", "eng", made_up.text("eng", ["Something else."])), *texts)
    assert accuracy(library) == 1
    links = library.links("eng", "wol")
    names = set()
    for pair in zip(made_up.words("eng"), made_up.words("wol"), strict=True):
        for passages in links.examples(links.source.find(pair[:1])[0], links.target.find(pair[1:])[0]):
            assert tuple(side.sentence[side.start : side.end] for side in passages) == pair
            assert passages[0].id == passages[1].id
            names.add(passages[0].text)
    assert names == {"one", "two"}


@given(st.integers(0, 999), st.integers(20, 250), st.sampled_from([1, 2, 7]))
def test_a_slip_is_placed_and_a_sound_text_has_none(seed, place, lost):
    rng = np.random.default_rng(seed)
    first = np.exp(rng.normal(4.5, 0.45, 400))
    second = first * np.exp(rng.normal(0.1, 0.15, 400))
    assert find_slip(first, second) is None
    assert find_slip(first, rng.permutation(second)) is None
    slip = find_slip(first, np.append(np.delete(second, range(place, place + lost)), second[:lost]))
    assert slip.shift == -lost
    assert slip.line == pytest.approx(place + lost, abs=20)
