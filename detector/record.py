"""Findings as JSON and back. `Record` is the one definition of both ways."""

from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import msgspec

from detector.findings import Findings, Joint, Record, Segment
from detector.scaling import mapped

Json = dict[str, Any]

_DECODER = msgspec.json.Decoder(Record)


def to_json(findings: Record, count: int | None = None) -> bytes:
    """A `count` stands in for the number of people."""
    values = {each.name: rounded(getattr(findings, each.name)) for each in fields(Record)}
    return msgspec.json.encode({**values, "count": findings.count if count is None else count})


def from_json(record: bytes | str) -> Findings:
    return Findings(**vars(_DECODER.decode(record)))


def findings_record(findings: Record) -> Json:
    """As plain values."""
    return msgspec.json.decode(to_json(findings), type=Json)


def rounded(value: Any) -> Any:
    """Pixels to a tenth and shares to four places, all as Python's own numbers."""
    return mapped(value, _round)


def _round(value: Any) -> Any:
    match value:
        case Joint(x, y, confidence):
            return Joint(round(float(x), 1), round(float(y), 1), _round(confidence))
        case Segment(start, end, width):
            return Segment(_round(start), _round(end), round(float(width), 1))
        case tuple():
            return tuple(round(float(each), 1) for each in value)
        case Real() if not isinstance(value, Integral):
            return round(float(value), 4)
    return value.item() if hasattr(value, "item") else value
