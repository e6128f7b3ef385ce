"""Results on standard output: lines for people, or JSON Lines."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

STREAMED = ("identify", "segment")
"""These commands' results are printed as they come."""
_NONE_OF_THESE = "none of these"
_TAG_KEYS = "id status reason notices tokens tags token_starts token_ends sentence_starts".split()
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def harmless(line: str) -> str:
    """Escape control characters, so that no file name or essay can steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], line)


def print_json(records: Iterable[dict[str, Any]]) -> None:
    """Print one JSON line for each record."""
    for record in records:
        print(json.dumps(record))


def print_each(command: str, as_json: bool, result: Any) -> None:
    """Print one document's result of a streamed command."""
    if as_json:
        print_json([result.to_json()])
    elif result.status != "ok":
        _print_lines([f"{result.id}\t{result.status}: {result.reason}"])
    else:
        _print_lines((_identified if command == "identify" else _segmented)(result))


def print_result(command: str, options: dict[str, Any], result: Any, as_json: bool) -> None:
    """Print what a command returned."""
    if as_json:
        print_json(_records(command, options, result))
    else:
        _print_lines(_lines(command, options, result))


@contextmanager
def routine_lines_held(holding: bool) -> Iterator[list[logging.LogRecord]]:
    """If `holding`, keep progress and counts until the end. The caller may clear the list."""
    held: list[logging.LogRecord] = []

    def hold(record: logging.LogRecord) -> bool:
        held.extend([record] if record.levelno <= logging.INFO else [])
        return record.levelno > logging.INFO

    handlers = logging.getLogger("l1seg").handlers if holding else []
    for handler in handlers:
        handler.addFilter(hold)
    try:
        yield held
    finally:
        for handler in handlers:
            handler.removeFilter(hold)
            for record in held:
                handler.handle(record)


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(harmless(line))


def _records(command: str, options: dict[str, Any], result: Any) -> Iterator[dict[str, Any]]:
    if command == "tag":
        yield from ({key: row[key] for key in _TAG_KEYS} for row in result)
    elif command == "train":
        yield {
            "model": str(options["out"]),
            "labels": result.labels,
            "calibrated": result.calibrated,
            "notices": [notice._asdict() for notice in result.notices],
        }
    elif command == "scan":
        yield from (each.to_json() for each in result)
    elif command == "evaluate":
        yield result.to_json()
    elif command not in STREAMED:
        yield {"report": result.report}


def _lines(command: str, options: dict[str, Any], result: Any) -> Iterator[str]:
    if command == "tag":
        yield f"Corpus: {result.url}"
    elif command == "train":
        yield f"Model of {', '.join(result.labels)}: {options['out']}"
    elif command == "scan":
        # A schedule mails whatever is printed, so only a person is told that nothing is new.
        calm = [f"Nothing new. Report: {result.report}"] if sys.stdout.isatty() else []
        yield from result.digest or calm
    else:
        yield from result.to_text().splitlines() if command == "evaluate" else ()
        if report := options.get("html") if command in STREAMED else result.report:
            yield f"Report: {report}"


def _identified(result: Any) -> Iterator[str]:
    if result.label is None:
        yield f"{result.id}\t{_NONE_OF_THESE}\t{result.reason}"
        return
    caveat = "" if result.calibrated else " (uncalibrated)"
    glosses = "\t" + " | ".join(each.gloss for each in result.patterns) if result.patterns else ""
    yield f"{result.id}\t{result.label}\t{result.probabilities[result.label]:.2f}{caveat}{glosses}"


def _segmented(result: Any) -> Iterator[str]:
    for segment in result.segments:
        label = segment.label or (_NONE_OF_THESE if segment.reason else "-")
        if segment.confidence is not None:
            label += f" {segment.confidence:.2f}" + ("" if result.calibrated else " (uncalibrated)")
        opening = " ".join(result.text[segment.start : segment.end][:200].split()[:8])
        yield f"{result.id}\t{segment.start}-{segment.end}\t{label}\t{opening}"
