import json
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from stream_app.backtest.run import Backtest
from stream_app.read.event import GRADES
from stream_app.read.reader import Reader
from stream_app.records import RejectedRecord
from stream_app.settings import Settings
from tests.backtest.inputs import START, attack, read, write

ROOT = Path(__file__).parents[2]


def schema(name):
    return json.loads((ROOT / f"schemas/{name}.schema.json").read_text())


def problems(name, value):
    return [error.message for error in Draft202012Validator(schema(name)).iter_errors(value)]


def test_the_published_schemas_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "schemas/generate.py", tmp_path], check=True)
    fresh, published = (
        {p.name: p.read_text() for p in f.glob("*.json")} for f in (tmp_path, ROOT / "schemas")
    )
    assert published == fresh, "run: python schemas/generate.py"


def test_real_output_is_valid_and_damaged_output_is_not(tmp_path):
    Backtest(Settings(), tmp_path).of_files(write(tmp_path / "log.json", attack()))
    rejected = RejectedRecord(id="ids/0/7", cause="time", reason="why", topic="ids", partition=0, offset=7)
    outputs = {
        "forecast": read(tmp_path / "forecasts.jsonl"),
        "alert": read(tmp_path / "alerts.jsonl"),
        "rejected": [msgspec.to_builtins(rejected)],
        "summary": [json.loads((tmp_path / "summary.json").read_text())],
    }
    for name, values in outputs.items():
        assert [problem for value in values for problem in problems(name, value)] == []
        assert problems(name, values[0] | {"schema": "one"})


def test_the_reader_takes_every_field_of_the_event_schema():
    grade = {"kind": "firewall", "action": "allowed", "severity": "high"}
    columns = {"time": START, "src_ip": "192.0.2.1", "dst_ip": "2001:db8::1", "dst_port": 22, "count": 3}
    columns |= {"protocol": "tcp", "signature": "Probe", "sensor": "fw1", "zone": "dmz"}
    event = grade | columns

    events = Reader(Settings()).read([json.dumps(event).encode()], START).events

    assert problems("event", event) == [] and event.keys() == schema("event")["properties"].keys()
    assert {name: next(iter(getattr(events, name))) for name in columns} == columns
    assert GRADES[events.grade[0]]._asdict() == grade
    assert problems("event", grade) == ["'time' is a required property"]


@pytest.mark.parametrize("name", ["forecast", "alert", "rejected"])
def test_the_reference_names_every_field(name):
    code = re.findall(r"`([^`\n]+)`", (ROOT / "docs/records.md").read_text())
    shapes = [schema(name), *schema(name)["$defs"].values()]
    fields = {field for shape in shapes for field in shape["properties"]}
    assert fields - set(re.findall(r"\w+", " ".join(code))) == set()
