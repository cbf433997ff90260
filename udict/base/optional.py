"""gensim, which has no published build for Python 3.14 or later, and so comes with udict on 3.13 alone."""

from importlib.util import find_spec

from udict.base.errors import UdictError

GENSIM_REMEDY = "use Python 3.13, or build it with `pip install git+https://github.com/piskvorky/gensim@4.4.0`"


def has_gensim() -> bool:
    return find_spec("gensim") is not None


def require_gensim(work: str) -> None:
    if not has_gensim():
        raise UdictError(f"{work} needs gensim, which is not installed; {GENSIM_REMEDY}.")
