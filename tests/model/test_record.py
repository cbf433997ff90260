"""A record goes to its stored JSON and back without loss."""

import json
import tarfile
from pathlib import Path

import udict


def test_the_records_of_the_first_release_come_back_as_they_were():
    with tarfile.open(Path(__file__).parents[1] / "homes/0.1.0.tar.gz") as archive:
        files = [archive.extractfile(member) for member in archive if member.name.endswith("/model.json")]
        records = [json.load(file)["provenance"] for file in files]
    assert records
    for stored in records:
        assert udict.RunRecord.from_json(stored).as_json() == stored


def test_a_methods_own_keys_are_kept_whatever_their_names(stocked):
    run = udict.train(stocked, "eng,ita", method="spectral")
    assert run.provenance["via"] == [] and run.provenance["vectors"]["eng"]["licence"] is None
    assert udict.record_of(run).as_json() == run.provenance
    assert udict.load_run(stocked).record.pairs == {"eng,ita": 200}
    own = {"loss": [0.5, None], "fixed": True, "pairs": 7}
    record = udict.RunRecord.from_json(run.provenance | own)
    assert (record.report, record.fixed) == (own, None)
    assert record.as_json() == run.provenance | own
