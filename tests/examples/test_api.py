import re
import subprocess
import sys
from pathlib import Path

import pytest

import sitcast

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text()
FORECASTER, NAWL, BACKTEST = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def printed_by(tmp_path, monkeypatch, capsys):
    def run(example):
        monkeypatch.chdir(tmp_path)
        exec(example, {})
        return capsys.readouterr().out

    return run


def test_the_forecaster_example_expects_a_quiet_night(printed_by):
    low, high = map(int, re.findall(r"-?\d+", printed_by(FORECASTER)))
    assert low <= 40 <= high < 500


def test_the_optimizer_example_finds_the_minimum(printed_by):
    assert printed_by(NAWL) == "Minimum at 3.0, -1.0\n"


def test_the_backtest_example_counts_its_events(printed_by):
    assert printed_by(BACKTEST) == "60 events in 6 windows\n"


def test_every_public_name_exists_and_is_documented():
    assert [getattr(sitcast, name).__name__ for name in sitcast.__all__] == sitcast.__all__
    assert [name for name in sitcast.__all__ if f"`{name}" not in PAGE.replace("sitcast.", "")] == []
    assert not hasattr(sitcast, "Engine")


def test_importing_loads_nothing_heavy():
    code = "import sys, sitcast, stream_app; print({'numpy', 'pydantic', 'tensorflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
