"""Running eflomal, which is under the GPL and is installed apart, on udict's words."""

from benchmarks import timing
from udict.parallel.skipgram import spelt_out


def write_sentences(library, link, folder):
    """A file for each language, with the sentences that both have."""
    corpora = [library.corpus(lang) for lang in link]
    files = [folder / f"{lang}.words" for lang in link]
    for corpus, rows, file in zip(corpora, corpora[0].shared_with(corpora[1]), files, strict=True):
        sentences = list(spelt_out(corpus.tokens, corpus.forms))
        file.write_text("".join(" ".join(sentences[row]) + "\n" for row in rows), encoding="utf-8")
    return files


def align(program, first, second):
    """With its defaults. Returns the files of the two directions' links."""
    forward = first.with_suffix(".forward")
    reverse = first.with_suffix(".reverse")
    timing.run(program, "--overwrite", "-s", first, "-t", second, "-f", forward, "-r", reverse, memory=False)
    return forward, reverse


def links(program, first, second):
    """The two words of every link, of both directions."""
    for file in align(program, first, second):
        for ours, theirs, line in zip(
            *(path.read_text("utf-8").splitlines() for path in (first, second, file)), strict=True
        ):
            words = ours.split()
            translations = theirs.split()
            for left, right in (link.split("-") for link in line.split()):
                yield words[int(left)], translations[int(right)]
