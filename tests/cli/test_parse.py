import json

from click.testing import CliRunner

from stream_app.cli import main
from tests.read.helpers import TIME, sample

SETTINGS = """
[zones.dmz]
networks = ["192.0.2.0/24"]
[[overrides]]
signature = "Scan of*"
severity = "critical"
[[ignore]]
src_ip = ["198.51.100.7"]
"""
LINES = [
    sample("suricata_eve"),
    "",
    sample("suricata_eve", ':"alert"', ':"flow"'),
    "nonsense",
    sample("native", "203.0.113.9", "198.51.100.7"),
    sample("native", "2026", "2999"),
    sample("native", "critical", "info"),
    sample("cisco"),
]


def parse(tmp_path, *options):
    (tmp_path / "s.toml").write_text(SETTINGS)
    result = CliRunner().invoke(
        main, ["parse", "-", "--config", str(tmp_path / "s.toml"), *options], "\n".join(LINES)
    )
    assert result.exit_code == 0, result.output
    return result


def test_each_line_that_is_not_blank_gets_its_outcome_zone_and_weight(tmp_path):
    found = {result["line"]: result for result in map(json.loads, parse(tmp_path).stdout.splitlines())}
    statuses = {1: "event", 3: "ignored", 4: "rejected", 5: "event", 6: "rejected", 7: "event", 8: "event"}
    assert {line: result["status"] for line, result in found.items()} == statuses
    assert (found[1]["time"], found[1]["zone"], found[1]["severity"]) == (TIME, "dmz", "critical")
    assert found[1]["weight"] > found[7]["weight"] > found[5]["weight"] == 0
    assert found[5]["ignore_rule"]
    assert "future" in found[6]["reason"]
    assert found[8]["time_assumed"]


def test_the_summary_counts_by_format_and_outcome(tmp_path):
    summary = parse(tmp_path, "--summary").stdout
    rows = [line.split() for line in summary.splitlines()]
    assert ["native", "1", "1", "0", "1"] in rows
    assert ["total", "3", "1", "1", "2"] in rows
    assert "first on line 4" in summary
    assert parse(tmp_path).stderr == summary
