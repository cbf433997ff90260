"""Deciding which searches get a first pass in 8-bit integers."""

from functools import cache, partial
from importlib.util import find_spec

from udict.data.vectors import Floats
from udict.operations.held_keys import HeldKeys
from udict_numpy.leaders import MOST_KEYS
from udict_numpy.search import FirstPass

# Compiling the loops takes about twice as long as this many float32 multiplications. So float32 serves until the
# process has met that much work, and a short command never waits for the compiler.
_WORTH_COMPILING = 8 * 10**10
# A few queries among many keys wait for memory. Whoever asks this often is likely to go on.
_MANY_SEARCHES = 8
_MANY_NUMBERS = 2**25
_QUERIES_WORTH_ROUNDING = 384  # fewer save less than it costs to round the keys
_FEWEST_KEYS = 1024
_KEYS_PER_RESULT = 48  # with fewer, too many are multiplied twice
_WIDEST = 2**13  # far from overflowing a 32-bit sum


class Precision:
    def __init__(self) -> None:
        self.held = HeldKeys()
        self.work = 0  # multiplications so far that 8 bits would have sped up

    def takes_on(self, work: int) -> bool:
        """Whether 8 bits serve, now that this many more multiplications are to be done."""
        self.work += work
        return self.work >= _WORTH_COMPILING and has_fast_integers()

    def first_pass(self, queries: Floats, keys: Floats, k: int, *, is_hasty: bool) -> FirstPass | None:
        if not max(_FEWEST_KEYS, _KEYS_PER_RESULT * k) <= len(keys) <= MOST_KEYS or keys.shape[1] > _WIDEST:
            return None
        is_asked_often = self.held.count_search(keys) >= _MANY_SEARCHES
        if len(queries) < _QUERIES_WORTH_ROUNDING and not is_asked_often:
            return None
        work = _WORTH_COMPILING if is_asked_often and keys.size >= _MANY_NUMBERS else len(queries) * keys.size
        if not self.takes_on(work):
            return None
        from udict_numpy.int8 import rounding, search

        rounded = self.held.prepared(keys, rounding.rounded_keys)
        return partial(search.search_block, search.with_unbroken_rows(keys), rounded, is_hasty=is_hasty)


@cache
def has_numba() -> bool:
    """It is installed only where the processor could have VNNI."""
    return find_spec("numba") is not None


@cache
def has_fast_integers() -> bool:
    """Whether the processor has VNNI. Without it, 8-bit products saturate or are no faster than float32's."""
    if not has_numba():
        return False
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    if not (features.get("avx512vnni") or features.get("avxvnni")):  # spares the import of Numba
        return False
    from udict_numpy.int8.instructions import IS_SUPPORTED

    return IS_SUPPORTED
