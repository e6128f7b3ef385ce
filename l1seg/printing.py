"""Results on standard output: lines for people, or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

STREAMED = ("identify", "segment")
"""These commands' results are printed as they come."""
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def harmless(line: str) -> str:
    """File names and essays must not be able to steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], line)


def print_json(records: Iterable[dict[str, Any]]) -> None:
    for record in records:
        print(json.dumps(record))


def print_each(command: str, as_json: bool, result: Any) -> None:
    if as_json:
        print_json([result.to_json()])
    elif result.reason:
        _print_lines([f"{result.id}\t{result.status}: {result.reason}"])
    else:
        _print_lines((_identified if command == "identify" else _segmented)(result))


def print_result(command: str, options: dict[str, Any], result: Any, as_json: bool) -> None:
    if as_json:
        print_json(_records(command, options, result))
    else:
        _print_lines(_lines(command, options, result))


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(harmless(line))


def _records(command: str, options: dict[str, Any], result: Any) -> Iterator[dict[str, Any]]:
    if command == "tag":
        keys = (
            "id",
            "status",
            "reason",
            "notices",
            "tokens",
            "tags",
            "token_starts",
            "token_ends",
            "sentence_starts",
        )
        yield from ({key: row[key] for key in keys} for row in result)
    elif command == "train":
        yield {
            "model": str(options["out"]),
            "labels": result.labels,
            "calibrated": result.calibrated,
        }
    elif command in ("experiment", "markers", "demo"):
        yield {"report": result.report}
    elif command == "scan":
        yield from (each.to_json() for each in result)


def _lines(command: str, options: dict[str, Any], result: Any) -> Iterator[str]:
    if command == "tag":
        yield f"Corpus: {result.url}"
    elif command == "train":
        yield f"Model of {', '.join(result.labels)}: {options['out']}"
    elif command in STREAMED:
        if options.get("html"):
            yield f"Report: {options['html']}"
    else:
        for essay in result if command == "scan" else ():
            if essay.status == "review":
                kinds = ", ".join(sorted({finding.kind for finding in essay.findings}))
                yield f"{essay.id}\tto look at: {kinds}"
        yield f"Report: {result.report}"


def _identified(result: Any) -> Iterator[str]:
    caveat = "" if result.calibrated else " (uncalibrated)"
    ngrams = "\t" + " | ".join(result.ngrams) if result.ngrams else ""
    yield f"{result.id}\t{result.label}\t{result.probabilities[result.label]:.2f}{caveat}{ngrams}"


def _segmented(result: Any) -> Iterator[str]:
    for segment in result.segments:
        label = segment.label or "-"
        if segment.confidence is not None:
            label += f" {segment.confidence:.2f}" + ("" if result.calibrated else " (uncalibrated)")
        opening = " ".join(result.text[segment.start : segment.end][:200].split()[:8])
        yield f"{result.id}\t{segment.start}-{segment.end}\t{label}\t{opening}"
