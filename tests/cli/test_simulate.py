import pytest
from click.testing import CliRunner

from stream_app.cli import main
from stream_app.read.labels import read_labels
from stream_app.settings import load_settings
from stream_app.simulate import simulate
from tests.engine.bench import MONDAY


def run(*options):
    return CliRunner().invoke(
        main, ["simulate", "--days", "0.1", "--start", "2026-03-02", *map(str, options)]
    )


def test_a_folder_gets_the_logs_labels_and_settings(tmp_path):
    assert run("--seed", 4, "--out", tmp_path / "new").exit_code == 0
    simulation, settings = simulate(4, MONDAY, 0.1), load_settings(tmp_path / "new/sitcast.toml")
    for topic in settings.topics.sources:
        written = (tmp_path / f"new/{topic}.log").read_text().splitlines()
        assert written == [line.text for line in simulation if line.topic == topic]
    assert read_labels(tmp_path / "new/labels.csv", settings) == simulation.episodes
    assert {episode.zone for episode in simulation.episodes} <= settings.zones.keys()


def test_without_a_folder_the_lines_go_to_stdout():
    assert run().stdout.splitlines() == [line.text for line in simulate(0, MONDAY, 0.1)]


def test_a_teams_own_settings_are_not_overwritten_unasked(tmp_path):
    (tmp_path / "sitcast.toml").write_text("# ours")
    result = run("--out", tmp_path)
    assert (result.exit_code, (tmp_path / "sitcast.toml").read_text()) == (2, "# ours")
    assert "--force" in result.stderr
    assert run("--out", tmp_path, "--force").exit_code == 0


@pytest.mark.parametrize(
    "option", [("--start", "monday"), ("--start", "1980-01-01"), ("--days", "nan"), ("--seed", "-1")]
)
def test_a_wrong_option_is_named(option):
    result = run(*option)
    assert result.exit_code == 2
    assert option[0] in result.stderr
