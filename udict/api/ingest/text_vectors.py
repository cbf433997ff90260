"""Learning a set of word vectors from a home's texts."""

from udict.api.home.home import Home
from udict.api.home.stored_texts import choose_texts, list_texts, open_library
from udict.api.ingest.contents import VectorContent
from udict.api.ingest.outcomes import IngestedVectors
from udict.api.ingest.vectors import add_vectors, suggested_name
from udict.base.languages import language
from udict.base.text import checked_name
from udict.parallel.skipgram import learn_vectors
from udict_db.vectors import VectorSet

_ORIGIN = "the text "  # as no absolute path or URL begins


def vectors_from_text(
    home: Home, lang: str, text: str | None, *, name: str | None = None, default: bool = False, replace: bool = False
) -> IngestedVectors:
    """From the `text` of that name or, with None, from all the language's texts."""
    lang = language(lang)
    if name is not None:
        checked_name("vector set", name, "=")
    library = open_library(home)
    if text is not None:
        choose_texts(list_texts(home), text, lang)
        library = library.only(text)
    corpus = library.corpus(lang)
    vectors = learn_vectors(corpus, home.reporter)
    suggestion = suggested_name("-".join(corpus.texts))
    content = VectorContent(lang, vectors, name=name, suggestion=suggestion, default=default, replace=replace)
    with home.write() as connection:
        result = add_vectors(home, connection, content, _ORIGIN + ", ".join(corpus.texts))
    if replace:
        home.tidy()
    return result


def is_from_text(vector_set: VectorSet) -> bool:
    return vector_set.origin.startswith(_ORIGIN)
