import bz2
import gzip
import json
import lzma
import os
import pickle

import pytest
from backports import zstd

from stream_app.errors import UserError
from stream_app.read import files, lines
from stream_app.read.files import pieces, read_file, read_piece
from stream_app.read.values import LINE_LIMIT_BYTES
from stream_app.settings import Settings
from tests.read.helpers import TIME, epoch, outcomes, read_all, sample

EVE = sample("suricata_eve")
CSV = (
    f"time,src_ip,dst_port,signature\n{TIME},203.0.113.9,22,Scan\n2026-03-13T10:00:07Z,203.0.113.9,23,Probe\n"
)


def autumn_night(saved):
    """A line every five minutes through Berlin's repeated hour, and the true times."""
    hours = [1, 2, 2, 3]
    stamps = [f"Oct 26 0{hour}:{minute:02}:00" for hour in hours for minute in range(0, 60, 5)]
    path = saved("".join(f"{stamp} fw1 {sample('cisco')}\n" for stamp in stamps))
    os.utime(path, (0, epoch("2026-01-05T00:00:00Z")))
    return path, [epoch("2025-10-25T23:00:00Z") + 300 * step for step in range(len(stamps))]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd.compress])
def test_compression_is_told_by_content(saved, compress):
    path = saved(compress(f"{EVE}\n".encode()) + compress(EVE.encode()))
    assert list(read_all(path)) == [1, 2]
    assert list(read_file(path, Settings()))[-1].bytes_read == path.stat().st_size


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(EVE.encode())[:-20], "cut short"),
        (CSV.encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04", "ZIP"),
    ],
    ids=["truncated", "UTF-16", "zip"],
)
def test_a_file_that_cannot_be_read_says_why(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_all(saved(content))


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        read_all(tmp_path / "absent")


@pytest.mark.parametrize("block_bytes", [7, 1000])
def test_lines_keep_their_numbers_past_blank_and_bad_ones(saved, monkeypatch, block_bytes):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    found = read_all(saved(f"\ufeff{EVE}\r\n\r\n  \nnonsense\n{EVE}"))
    assert [(line, isinstance(result, dict)) for line, result in found.items()] == [
        (1, True),
        (4, False),
        (5, True),
    ]


def test_an_endless_line_is_rejected_without_being_held(saved):
    path = saved(f"{EVE}\n{'x' * 3_000_000}\n{EVE}\n")
    assert (
        max(len(line) for chunk in read_file(path, Settings()) for line in chunk.lines)
        == LINE_LIMIT_BYTES + 1
    )
    found = read_all(path)
    assert (found[2].cause, found[3]["time"]) == ("oversized", TIME)


def test_the_files_date_gives_the_year_and_its_order_the_repeated_hour(saved):
    path, times = autumn_night(saved)
    assert [epoch(event["time"]) for event in read_all(path, timezone="Europe/Berlin").values()] == times


def test_pieces_read_alone_give_what_the_file_gives(saved, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 500)
    (path, _), settings = autumn_night(saved), Settings(timezone="Europe/Berlin")
    parts, found = pickle.loads(pickle.dumps(list(pieces(path, settings)))), {}
    for chunk in (chunk for part in parts for chunk in read_piece(part, settings)):
        found |= outcomes(chunk.reading, chunk.first_line)
    assert len(parts) > 3
    assert sum(part.size for part in parts) == path.stat().st_size
    assert found == read_all(path, timezone="Europe/Berlin")


def test_a_file_with_a_header_is_one_piece(saved, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 20)
    assert len(list(pieces(saved(CSV), Settings()))) == 1


def test_zeeks_rows_follow_the_latest_fields_line(saved):
    notices = (
        "#separator \\x09\n#fields\tts\tnote\tsrc\tp\n1772359207.0\tScan::Port_Scan\t203.0.113.9\t-\n#close\n"
    )
    found = read_all(saved(notices + "#fields\tts\tuid\n1772359207.0\tC1\n1772359207.0\n"))
    assert (found[3]["time"], found[3]["src_ip"], found[3]["dst_port"]) == (TIME, "203.0.113.9", None)
    assert list(found) == [3, 7]
    assert found[7].cause == "malformed"


def test_a_flow_logs_header_gives_the_order(saved):
    event = read_all(saved("action dstaddr srcaddr end\nREJECT 192.0.2.10 203.0.113.9 1772359207\n"))[2]
    assert (event["src_ip"], event["action"], event["time"]) == ("203.0.113.9", "denied", TIME)


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", ",,\r\n,,,,\n"),
        "\ufeff" + CSV.replace("time,src_ip", '"Time","Src IP"'),
        "Firewall export\nMade on 1 March, by Ann\n\n" + CSV,
        CSV.replace("Scan\n", "Scan\n" + CSV.partition("\n")[0] + "\n"),
        CSV.replace(",22,", ",22.0,").replace(",23,", ",2.3E+01,"),
        CSV.replace(TIME, "3/1/2026 10:00:07 AM").replace("2026-03-13T10:00:07Z", "3/13/2026 10:00:07 AM"),
        CSV.replace(TIME, "01/03/26 10:00:07").replace("2026-03-13T10:00:07Z", "13/03/26 10:00:07"),
        CSV.replace(TIME, "46082.41674769").replace("2026-03-13T10:00:07Z", "46094.41674769"),
        CSV.replace("time", "date,time").replace("T", ",").replace("Z", ""),
    ],
)
def test_csv_as_people_save_it(saved, content):
    assert list(read_all(saved(content)).values()) == list(read_all(saved(CSV)).values())


@pytest.mark.parametrize("block_bytes", [30, 1000])
def test_a_cell_can_span_lines_and_an_open_quote_costs_one_row(saved, monkeypatch, block_bytes):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    found = read_all(saved(f'time,signature\n{TIME},"one\ntwo"\n{TIME},"open\n{TIME},next\n{TIME},a,b\n'))
    assert (found[2]["signature"], found[4].cause, found[5]["signature"]) == ("one\ntwo", "malformed", "next")
    assert "3 cells" in found[6].reason


def test_a_date_far_down_the_file_settles_the_order(saved, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    found = read_all(saved("time\n" + "01/03/2026 10:00:07\n" * 50 + "13/03/2026 10:00\n"))
    assert found[2]["time"] == TIME


def test_an_order_that_nothing_settles_is_asked_for(saved):
    path = saved("time\n01/03/2026 10:00:07\n")
    with pytest.raises(UserError, match='date_order = "dmy"'):
        read_all(path)
    assert read_all(path, layouts={"mine": {"date_order": "dmy"}})[2]["time"] == TIME


def test_other_columns_need_a_layout_which_the_message_offers(saved):
    path = saved(f"Seen,host,Source IP\n{TIME},web1,203.0.113.9\n")
    with pytest.raises(UserError, match='time = "Seen"\nsrc_ip = "Source IP"'):
        read_all(path)
    with pytest.raises(UserError, match="mine names hots"):
        read_all(path, layouts={"mine": {"time": "Seen", "zone": "hots"}})
    assert read_all(path, layouts={"mine": {"time": "Seen", "zone": "host"}})[2]["zone"] == "web1"


@pytest.mark.parametrize("indent", [None, 2])
def test_json_that_is_not_one_object_a_line_says_so(saved, indent):
    assert "jq -c" in read_all(saved(json.dumps([json.loads(EVE)], indent=indent)))[1].reason


def test_a_series_is_not_taken_for_events(saved):
    with pytest.raises(UserError, match="--series"):
        read_all(saved(f"time,value\n{TIME},3\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"time,src,dst\n{TIME},203.0.113.9,192.0.2.10", 'src_ip = "src"\ndst_ip = "dst"'),
        (f"time,value,host\n{TIME},3,web1", "--series"),
        (f"timestamp,value\n{TIME},3", "--series"),
    ],
)
def test_a_table_that_would_be_miscounted_is_refused(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_all(saved(text))
