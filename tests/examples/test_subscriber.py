import sys
from pathlib import Path

from stream_app.backtest.run import Backtest
from stream_app.local.process import Child
from tests.backtest.inputs import event, read, write
from tests.support import wait_until

EXAMPLE = Path(__file__).parents[2] / "examples/subscriber.py"


def test_the_subscriber_prints_published_forecasts(deployment, broker, tmp_path):
    Backtest(deployment.settings, tmp_path).of_files(write(tmp_path / "log.json", [event(0), event(1)]))
    records, topic = read(tmp_path / "forecasts.jsonl"), deployment.settings.forecasts_topic
    deployment.produce(topic, records)
    last, ahead = records[-1], records[-1]["forecast"][0]
    expected = f"{last['id']} {last['situation']} next {ahead['p10']} to {ahead['p90']}"

    subscriber = Child([sys.executable, EXAMPLE, broker.address, topic], tmp_path / "subscriber.log")
    try:
        assert wait_until(lambda: expected in subscriber.output(), what=subscriber.output)
    finally:
        subscriber.stop(patience_s=0)
