"""A trained home."""

import pytest

import udict


@pytest.fixture
def trained(stocked):
    udict.train(stocked, "eng,ita,spa", name="r", settings={"steps": 0})
    return stocked
