"""The three forms of an audit's report."""

import csv
import json
import math

import pytest

from jostle import report
from jostle.report import Line

LINES = [
    Line("Jar", "floating", 0.2000000001, "Table"),
    Line("=Lost, café", "floating", math.inf, None),
    Line("Chair.001", "twin", 0, "Chair"),
    Line("Lamp", "floating", 1500.2, "Floor", meant=True),
    Line("Pot", "crossing", 0.00001234, "Floor"),
    Line("Cup", "inside", 0.5, "Pillar"),
]


def test_the_json_is_strict_and_in_order_of_name():
    text = report.to_json(LINES, 0.01)
    data = json.loads(text, parse_constant=pytest.fail)
    assert text == report.to_json(LINES[::-1], 0.01)
    assert [data[key] for key in ("version", "unit", "metres_per_unit", "faults")] == [1, "cm", 0.01, 5]
    assert [one["amount"] for one in data["findings"]] == [None, 0, 0.5, 0.2, 1500.2, 0.00001234]
    assert data["findings"][4] == LINES[3]._asdict()


def test_a_name_stays_text_in_a_spreadsheet():
    assert list(csv.reader(report.to_csv(LINES[:2], 0.3048).splitlines())) == [
        ["name", "kind", "amount", "unit", "other", "meant"],
        ["'=Lost, café", "floating", "", "ft", "", "no"],
        ["Jar", "floating", "0.2", "ft", "Table", "no"],
    ]


def test_the_text_has_a_sentence_for_each_line():
    assert report.to_text([]) == "No faults.\n"
    assert [line.strip() for line in report.to_text(LINES).splitlines() if line] == [
        "5 faults: 1 twin, 1 inside, 1 crossing, 2 floating.",
        "Twins",
        "Chair.001 is a copy of Chair, in the same place.",
        "Inside something",
        "Cup is inside Pillar, 0.5 m from the way out.",
        "Crossing",
        "Pot crosses Floor by 0.0000123 m.",
        "Floating",
        "=Lost, café floats, with nothing beneath it.",
        "Jar floats 0.2 m above Table.",
        "Marked as meant",
        "Lamp floats 1,500 m above Floor.",
    ]


def test_a_bad_kind_or_unit_is_named():
    with pytest.raises(ValueError, match=r"lines\[0\] is 'sunk'"):
        report.to_text([Line("Jar", "sunk", 1, None)])
    with pytest.raises(ValueError, match="metres_per_unit is 0"):
        report.to_json([], 0)
