"""Older models' manifests, rewritten in memory as today's."""

from typing import Any

from l1seg.model.contents import ARRAY
from l1seg.segmenters.cohesion import SPAN_FEATURES

_CALIBRATION = ("scale", "power", "longest", "drift", "bias")


def from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 stored numbers by position, and left its constants in the code."""

    def named(names: tuple[str, ...], values: list[Any]) -> dict[str, Any]:
        return dict(zip(names, values, strict=False))

    views = {
        view: {name: {ARRAY: [file, name]} for name in ("hashes", "scales", "weights")}
        for view, file in old["views"].items()
    }
    if poster := old["poster"]:
        poster = poster | {
            "svm": named(("weights", "intercept"), poster["svm"]),
            "calibration": named(_CALIBRATION, poster["calibration"]),
        }
    return {
        **{key: old[key] for key in ("labels", "penn", "rankings")},
        "parameters": {"mask_content": old["masked"], "claim_calibration": old["calibrated"]},
        "notices": [],
        "evidence": {
            "name": "ngrams",
            "state": {"parameters": {}, "intercept": old["intercept"], "views": views},
        },
        "text_calibration": named(_CALIBRATION, old["text_calibration"]),
        "span_calibration": named(_CALIBRATION, old["span_calibration"]),
        "usual_strength": old["usual_strength"],
        "familiarity": None,
        "ceilings": [1.0] * len(old["labels"]),
        "cohesion": {
            "span_weights": named(SPAN_FEATURES, old["writers"][0]),
            "cue_weights": old["writers"][1],
        },
        "decoding": {
            **named(("one_l1_log_odds", "one_writer_log_odds"), old["caution"]),
            "cohesion_weight": 1.0,
            "evidence_weight": 1.0,
            "change_rates": [0.002, 0.3, 0.97],
            "pair_share": 0.8,
            "inside_sentence_log_odds": -1.5,
            "weakest_boundary": 0.3,
        },
        "poster": poster,
    }
