"""Writes a result beside the earlier one, which is replaced only once the new one is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from stream_app.errors import UserError
from stream_app.summary import Summary

FORECASTS_FILE = "forecasts.jsonl"
ALERTS_FILE = "alerts.jsonl"
SUMMARY_FILE = "summary.json"
REPORT_FILE = "report.html"


@contextmanager
def draft_folder(out: Path) -> Iterator[Path]:
    """A folder whose files move into `out` if the block ends well."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        draft = TemporaryDirectory(prefix=".unfinished-", dir=out)
    except OSError as error:
        raise UserError(f"Cannot write to the folder {out}: {error.strerror}. Give another --out.") from None
    with draft as name:
        try:
            yield Path(name)
            for path in sorted(Path(name).iterdir()):
                path.replace(out / path.name)
        except OSError as error:
            raise UserError(f"The backtest into {out} stopped: {error}.") from error


def write_summary(summary: Summary, folder: Path) -> None:
    (folder / SUMMARY_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")
