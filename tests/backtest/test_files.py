import gzip
from contextlib import closing

import pytest

from stream_app.backtest import files
from stream_app.backtest.gather import gather
from stream_app.backtest.spill import Spill
from stream_app.errors import UserError
from stream_app.settings import Settings
from tests.backtest.inputs import as_lines, attack, event, write


def folded(*paths):
    settings = Settings()
    with closing(Spill()) as spill:
        accounting = gather(files.fold_files(paths, settings), spill, settings, None, progress=False)
        windows = list(spill.windows())
        assert spill.count_windows() == len(windows)
        return accounting, windows


def test_pieces_in_other_processes_give_what_one_pass_gives(tmp_path, monkeypatch):
    log = write(tmp_path / "log.json", [*attack(), '{"time": '] * 4)
    whole = folded(log)

    monkeypatch.setattr("stream_app.read.files.PIECE_BYTES", 5000)
    monkeypatch.setattr(files, "WORTH_PROCESSES_BYTES", 0)

    assert len(list(files.pieces(log, Settings()))) > 40
    assert folded(log) == whole


def test_a_large_compressed_file_leaves_memory_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "WORTH_PROCESSES_BYTES", 0)
    log = tmp_path / "log.json.gz"
    log.write_bytes(gzip.compress(as_lines([event(0)]) * 350_000, 1))

    parts = list(files.fold_files([log], Settings()))

    assert len(parts) >= 3
    assert sum(part.ledger.counted for part in parts) == 350_000
    assert sum(part.size for part in parts) == log.stat().st_size


def test_a_damaged_file_is_reported_from_another_process(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "WORTH_PROCESSES_BYTES", 0)
    log = tmp_path / "log.json.gz"
    log.write_bytes(gzip.compress(as_lines(attack()))[:-200])

    with pytest.raises(UserError, match=r"log\.json\.gz"):
        folded(log)
