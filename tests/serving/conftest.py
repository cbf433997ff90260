import pytest

from tests.evidence.test_paths import add
from tests.serving.running import serving


@pytest.fixture
def lists(home, tmp_path):
    add(home, tmp_path, "wol,eng", "ndox=water", "ndaw=small", "xaj=dog", "xaj=<b>hound</b>", as_written=True)
    add(home, tmp_path, "eng,fra", "water=eau", "dog=chien", "dog=suivre", "small=petit")
    add(home, tmp_path, "eng,arb", "water=ماء")
    return home


@pytest.fixture
def served(lists):
    with serving(lists) as running:
        yield running
