import pytest

from stream_app.errors import UserError
from stream_app.settings import load_settings


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **variables):
        (tmp_path / "sitcast.toml").write_text(text)
        for name, value in variables.items():
            monkeypatch.setenv(f"SITCAST_{name}", value)
        return load_settings()

    return load


def test_output_topics_follow_the_name_unless_set(load):
    settings = load('\ufeffname = "soc"\nwindow = "1h 30m"\n[topics]\nalerts = "pager"')
    assert (settings.window_s, settings.forecasts_topic, settings.alerts_topic) == (
        5400,
        "soc.forecasts",
        "pager",
    )


def test_variables_override_single_keys_of_the_file(load):
    settings = load(
        '[kafka]\nstart = "latest"\n[zones.DMZ]\nnetworks = ["192.0.2.0/24"]',
        KAFKA__BROKERS="a:1, b:2",
        TOPICS__SOURCES='["x"]',
        ZONES__DMZ__THRESHOLD="60",
    )
    assert (settings.kafka.start, settings.kafka.brokers, settings.topics.sources) == (
        "latest",
        ["a:1", "b:2"],
        ["x"],
    )
    assert (settings.threshold_of("DMZ"), settings.threshold_of("other")) == (60, 80)


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("[kafka]\nbroker = 'a'", {}, "kafka.broker: unknown key; did you mean kafka.brokers"),
        ("", {"KAFKA_BROKERS": "a"}, "did you mean SITCAST_KAFKA__BROKERS"),
        ("window = 300", {}, 'window: "300" is not a duration'),
        ("timezone = 'Mars/Olympus'", {}, "not a time zone"),
        ("[zones.a]\nnetworks = ['10.0.0.1/8']", {}, "zones.a.networks.0: 10.0.0.1/8 has host bits set"),
        ("[zones.a]\nnetworks = ['10.0.0.0/8']\n[zones.b]\nnetworks = ['10.0.0.0/8']", {}, "both a and b"),
        ("[zones.all]\nnetworks = ['10.0.0.0/8']", {}, "sum of the other zones"),
        ("[[ignore]]\nreason = 'oops'", {}, "would ignore everything"),
        ("window = ", {}, "not valid TOML"),
    ],
)
def test_a_mistake_is_named(load, text, variables, message):
    with pytest.raises(UserError, match=message):
        load(text, **variables)
