"""Coverage-guided fuzzing of the readers, with atheris: `python -m tests.read.fuzz -max_total_time=180`."""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["stream_app.read"]):
    from stream_app.errors import UserError
    from stream_app.read.files import read_file
    from stream_app.read.labels import read_labels
    from stream_app.read.series import read_series
    from stream_app.settings import Settings
    from tests.read.helpers import ARRIVAL, TIME
    from tests.read.test_reader import LINES, READER

FILES = [
    f'time,kind,dst_port,count,signature\n{TIME},ids,22,3,"a\nb"\n13/03/2026 1:00 PM,firewall,,,\n',
    "zone;time;value\na;26.10.2025 02:00;1.234,5\na;26.10.2025 02:30;-2\nb;46082,5;\n",
    "start,end,label\n1 March 2026 10:00 CET,1772459207000,scan\n",
    "#fields\tts\tnote\tp\n1772359207.0\tScan::Port_Scan\t22\n",
    "srcaddr dstport action end\n203.0.113.9 22 REJECT 1772359207\n",
    f"seen,src\n{TIME},203.0.113.9\n",
]
SETTINGS = Settings(timezone="Europe/Berlin")


def check(reading):
    assert not [rejection for rejection in reading.rejected if rejection.cause == "internal"], (
        reading.rejected
    )
    assert (reading.events.count > 0).all()
    assert (abs(reading.events.time) < 1e12).all()


def try_one(data, path):
    check(READER.read(data.split(b"\n"), ARRIVAL))
    if b"\n" in data:
        path.write_bytes(data)
        with contextlib.suppress(UserError):
            for chunk in read_file(path, SETTINGS):
                check(chunk.reading)
        for read in (read_series, read_labels):
            with contextlib.suppress(UserError):
                read(path, SETTINGS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus, tempfile.NamedTemporaryFile() as scratch:
        for number, seed in enumerate([*LINES, *map(str.encode, FILES)]):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, corpus, "-timeout=5"], lambda data: try_one(data, Path(scratch.name)))
        atheris.Fuzz()
