"""Models that release 0.1.0 stored give what it gave with them."""

import json

import pytest

import l1seg
from l1seg.io.folder import Folder
from l1seg.model import storage
from tests.helpers import ROOT

RELEASED = ROOT / "tests/released"
EXPECTED = json.loads((RELEASED / "model-results.json").read_text("utf-8"))


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    def open_model(name):
        if request.param == "as released":
            return RELEASED / name
        storage.claim(Folder(tmp_path))
        storage.save(storage.load(RELEASED / name), Folder(tmp_path))
        return tmp_path

    return open_model


@pytest.mark.parametrize("name", ["model", "model-cross-entropy"])
def test_identify(opened, name):
    if name != "model":
        pytest.importorskip("kenlm")
    results = l1seg.identify(EXPECTED["texts"], opened(name), explain=True)
    for result, expected in zip(results, EXPECTED[name]["identify"], strict=True):
        assert result.probabilities == pytest.approx(expected["probabilities"], abs=1e-6)
        for key in ("label", "calibrated", "ngrams"):
            assert getattr(result, key) == expected[key]


@pytest.mark.parametrize(
    ("way", "options"),
    [
        ("auto", {}),
        ("fixed", {"segments": 2}),
        ("asymp", {"segments": 2, "method": "asymp", "labels": "Northish,Westish"}),
    ],
)
def test_segment(opened, way, options):
    results = l1seg.segment(EXPECTED["texts"], opened("model"), explain=True, **options)
    for result, segments in zip(results, EXPECTED["model"][way], strict=True):
        for found, expected in zip(result.to_json()["segments"], segments, strict=True):
            if way != "asymp":  # which had no explanations
                assert found["ngrams"] == expected["ngrams"]
            numbers = {key: value for key, value in expected.items() if key != "ngrams"}
            assert {key: found[key] for key in numbers} == pytest.approx(numbers, abs=2e-4)
