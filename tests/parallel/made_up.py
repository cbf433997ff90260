"""Made-up parallel texts, whose right alignment is known."""

import numpy as np

from udict.parallel.library import Edition, Library
from udict.parallel.text import Text

CONCEPTS = 60


def words(lang):
    """Word i means the same in every language, and is spelt like no other."""
    letters = np.random.default_rng(list(lang.encode())).integers(97, 123, (CONCEPTS, 7), np.uint8)
    return letters.view("S7").ravel().astype(str).tolist()


def concepts(sentences=300):
    rng = np.random.default_rng(0)
    chances = 1 / np.arange(5, 5 + CONCEPTS)
    return [rng.choice(CONCEPTS, rng.integers(3, 16), p=chances / chances.sum()).tolist() for _ in range(sentences)]


def sentences(lang, count=300):
    """Each language swaps some neighbours, and has a particle of its own."""
    rng = np.random.default_rng(list(lang.encode()))
    vocabulary = words(lang)
    lines = []
    for meant in concepts(count):
        order = np.argsort(np.arange(len(meant)) + rng.normal(0, 0.6, len(meant)))
        line = [vocabulary[meant[place]] for place in order]
        line.insert(rng.integers(len(line)), lang)
        lines.append(" ".join(line) + ".")
    return lines


def text(lang, lines, first_id=0):
    return Text.of([str(first_id + row) for row in range(len(lines))], lines, lang)


def library(*texts):
    """From (name, language, text)."""
    return Library([Edition(name, lang, "", len(own.tokens.items), lambda own=own: own) for name, lang, own in texts])


def write(folder, lang, lines=None, *, ids=True, name="book"):
    file = folder / f"{name}-{lang}.txt"
    lines = sentences(lang) if lines is None else lines
    file.write_text("".join(f"v{row}\t{line}\n" if ids else f"{line}\n" for row, line in enumerate(lines)), "utf-8")
    return file
