import pytest

from stream_app.backtest.history import situation_history
from stream_app.backtest.run import Backtest
from stream_app.errors import UserError
from stream_app.settings import Settings
from stream_app.times import iso
from tests.backtest.inputs import attack, read, write


def test_the_history_holds_the_values_that_a_backtest_publishes(tmp_path):
    log = write(tmp_path / "log.json", attack())
    Backtest(Settings(), tmp_path / "out").of_files(log)

    zones = situation_history([log], Settings()).series.zones

    found = {f"{name}/{iso(t)}": v for name, zone in zones.items() for t, v in zip(*zone, strict=True)}
    assert found == {record["id"]: record["situation"] for record in read(tmp_path / "out/forecasts.jsonl")}


def test_unreadable_files_give_no_history(tmp_path):
    with pytest.raises(UserError, match=r"log\.json line 1"):
        situation_history([write(tmp_path / "log.json", ['{"time": '])], Settings())
