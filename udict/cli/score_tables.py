"""Tables of scores, and the lines under them that explain their terms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from udict.cli import output
from udict.cli.output import share

if TYPE_CHECKING:
    from udict.evaluation.comparison import Difference
    from udict.evaluation.scores import Score
    from udict.model.record import HeldOutScore

COVERAGE = "Coverage: the share of words that have a vector, as does a translation."
_FULL_COVERAGE = "Coverage: the share of words that were asked, with a vector or without."
_RULES = {
    "combined": "by all the evidence",
    "ranked": "by closeness, spelling and frequency",
    "csls": "by closeness, less for words close to all",
    "nn": "by closeness in the shared space alone",
    "invsoftmax": "by closeness, relative to rival words",
    "invrank": "by how few rival words are closer",
}


def explain_precision(ks: Iterable[int]) -> list[str]:
    notes = []
    deeper = [k for k in ks if k > 1]
    if 1 in ks:
        notes.append("P@1: how often the model's first answer is a right translation.")
    if deeper:
        names = ", ".join(f"P@{k}" for k in deeper)
        notes.append(f"{names}: how often a right translation is among its first {' or '.join(map(str, deeper))}.")
    return notes


def explain_rules(rules: Iterable[str]) -> list[str]:
    return [f"Retrieval {rule}: answers are ordered {_RULES[rule]}." for rule in dict.fromkeys(rules)]


def show_scores(scores: Sequence[Score]) -> None:
    first, *others = scores[0].precision
    headings = ["Direction", f">P@{first}", ">Likely\nrange", *(f">P@{k}" for k in others)]
    headings += [">MRR", ">Words\ntested", ">Coverage", ">Seen in\ntraining"]
    output.table(headings, map(_score_row, scores))
    output.notes(
        *explain_precision(scores[0].precision),
        f"Likely range: of P@{first} on other test words like these (a 95% interval).",
        "MRR: the mean of 1 / the place of the first right answer; 1 is perfect.",
        _FULL_COVERAGE if scores[0].retrieval == "combined" else COVERAGE,
        "Seen in training: tested words that training gave away; they inflate the scores.",
        *explain_rules(score.retrieval for score in scores),
    )


def _score_row(score: Score) -> list[object]:
    first, *others = score.precision
    low, high = score.interval(first)
    return [
        _direction(score),
        share(score.precision[first]),
        f"{100 * low:.0f}-{high:.0%}",
        *(share(score.precision[k]) for k in others),
        f"{score.mrr:.3f}",
        score.queries,
        share(score.coverage),
        score.trained_queries,
    ]


def show_directions(scores: Sequence[Score]) -> None:
    k = min(scores[0].precision)
    cells = {(score.source, score.target): share(score.precision[k]) for score in scores}
    languages = list(dict.fromkeys(lang for link in cells for lang in link))
    rows = ([source, *(cells.get((source, target), "") for target in languages)] for source in languages)
    output.line()
    output.table([f"P@{k} from \\ to", *(f">{lang}" for lang in languages)], rows)


def show_details(scores: Sequence[Score]) -> None:
    rows = []
    for score in scores:
        parts = {"all test words": score.of_all_words(), "not spelt identically": score.without_identical()}
        parts |= {f"frequency ranks {part['ranks']}": part for part in score.by_frequency()}
        for label, part in parts.items():
            if part["queries"]:
                precisions = [share(part[f"p{k}"]) for k in score.precision]
                rows.append([_direction(score), label, part["queries"], *precisions])
    output.line()
    output.table(["Direction", "Counting", ">Words", *(f">P@{k}" for k in scores[0].precision)], rows)
    output.notes(
        "All test words: those without vectors count too, as wrong.",
        "Frequency ranks: 1-5k are the language's 5,000 commonest words.",
    )


def show_held_out(scores: Mapping[str, HeldOutScore]) -> None:
    """A run's own check, by direction."""
    rows = ([name, found.words, share(found.p1), share(found.p10)] for name, found in scores.items())
    output.table(["Direction", ">Held-out words", ">P@1", ">P@10"], rows)
    output.notes(
        "Held-out words: dictionary words that were hidden from the model to check it.", *explain_precision([1, 10])
    )


def show_differences(runs: Sequence[str], differences: Sequence[Sequence[Difference]]) -> None:
    """`differences` are those of each later run from the first."""
    changes = [change for own in differences for change in own]
    if not changes:
        return
    k = changes[0].k
    headings = ["Direction", ">Words\ntested", f">P@{k} of\nfirst", f">P@{k} of\nsecond", ">Change", ">Likely range"]
    for run, own in zip(runs[1:], differences, strict=True):
        if own:
            output.line()
            output.table([*headings, "Verdict"], map(_difference_row, own), f"{runs[0]}, then {run}")
    output.notes(
        *explain_precision([k]),
        "Change: in percentage points. Its likely range is a 95% interval.",
        "Noise: a change that the choice of test words alone could explain.",
        *explain_rules(change.retrieval for change in changes),
    )


def _difference_row(change: Difference) -> list[object]:
    return [
        _direction(change),
        change.queries,
        share(change.first),
        share(change.second),
        f"{100 * (change.second - change.first):+.1f}",
        " to ".join(f"{100 * end:+.1f}" for end in change.interval),
        "more than noise" if change.significant else "within noise",
    ]


def _direction(result: Score | Difference) -> str:
    return f"{result.source}-{result.target}"
