import json
from unittest.mock import Mock

from stream_app.fold.placement import Placer
from stream_app.fold.tally import Tally, check_times
from stream_app.read import vocabulary
from stream_app.read.reader import Reader
from stream_app.read.vocabulary import Vocabulary
from stream_app.settings import Settings

NOW = 1_800_000_000


def lines(sources):
    return [json.dumps({"time": NOW, "src_ip": source}).encode() for source in sources]


def counted_sources(batches):
    reader, tally = Reader(Settings()), Tally(Placer(Settings()), 300)
    for batch in batches:
        events = reader.read(lines(batch), NOW).events
        tally.add(events, check_times(events, NOW)[0])
    ((tier,),) = (totals.zones["default"].tiers.values() for totals in tally.drain().values())
    return tier.sources


def test_a_value_is_looked_up_once_however_often_it_comes():
    known, length = Vocabulary(), Mock(side_effect=len)
    assert known.encode(["a", "bb", "a"]).numbers(length).tolist() == [1, 2, 1]
    assert known.encode(["cccc", "bb"]).numbers(length).tolist() == [4, 2]
    assert length.call_count == 3


def test_two_spellings_of_an_address_are_one_contributor():
    assert counted_sources([["2001:DB8::1", "2001:db8:0::1", "-"], ["2001:db8::1"]]) == {"2001:db8::1": 3}


def test_a_reader_forgets_addresses_past_its_limit_and_the_counts_stay_exact(monkeypatch):
    monkeypatch.setattr(vocabulary, "LIMIT_BYTES", 1000)
    batches = [["192.0.2.1", f"10.0.0.{n}"] for n in range(50)]
    reader = Reader(Settings())

    sizes = [len(reader.read(lines(batch), NOW).events.src_ip.vocabulary.values) for batch in batches]

    assert max(sizes) < 10
    assert counted_sources(batches) == {"192.0.2.1": 50} | {f"10.0.0.{n}": 1 for n in range(50)}
