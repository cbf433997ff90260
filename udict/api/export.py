"""Writing a run's results to files."""

from pathlib import Path

from udict.api.home import Home
from udict.api.runs import load_run
from udict.files import new_file
from udict.operations import spans
from udict.writers import vectors as writers
from udict_db.runs import Run

_BATCH_NUMBERS = 2**19


def export_vectors(home: Home, run: str | Run | None = None, *, lang: str, output: str | Path) -> int:
    """Write a language's words in the shared space, at length 1. Returns their number."""
    model = load_run(home, run, cache=False)
    lang = model.language(lang)
    vectors, width = model.vectors[lang], model.maps[lang].shape[1]
    with new_file(Path(output)) as stream, home.reporter.task(f"Writing {output}", len(vectors)) as advance:

        def batches() -> writers.Batches:
            for span in spans(len(vectors), _BATCH_NUMBERS // width):
                yield vectors.words[span], model.transform(vectors.matrix[span], lang)
                advance(span.stop - span.start)

        writers.write_text(stream, batches(), len(vectors), width)
    return len(vectors)
