from tests.engine.bench import CALM, DAY, Bench, events, story, together


def with_new(names, severity="low", **grade):
    return together(CALM, *(events(1, severity, name, **grade) for name in names))


def settled(**settings):
    bench = Bench(**settings)
    bench.close(CALM, times=DAY)
    return bench


def test_several_new_signatures_at_once_open_a_surge_that_names_them():
    (alert,) = settled().close(together(with_new("abc"), with_new("z", "high")))
    assert (alert.kind, alert.new_signatures) == ("surge", ["z", "a", "b", "c"])
    assert alert.summary.startswith('dmz has 4 signatures that are new to it, such as "z".')
    assert alert.search.filter == {"zone": ["dmz"], "signature": ["z", "a", "b", "c"]}


def test_one_critical_signature_is_enough_the_first_time():
    bench = settled()
    assert story(bench.close(with_new("x", "critical"))) == [("open", "surge")]
    bench.close(CALM, times=12)
    assert not bench.close(with_new("x", "critical"))


def test_a_trickle_new_firewall_rules_and_the_first_day_raise_nothing():
    bench = Bench()
    bench.close(with_new("abcdefgh", "medium"))
    bench.close(CALM, times=DAY)
    for name in "ijklmnop":
        bench.close(with_new(name))
    bench.close(with_new("qrstuvwx", kind="firewall", action="denied"))
    assert not bench.alerts


def test_a_zone_where_signatures_are_always_new_raises_nothing():
    bench = Bench()
    for window in range(2 * DAY):
        bench.close(with_new([f"{window}-{n}" for n in range(8)]))
    assert not bench.alerts


def test_it_can_be_turned_off():
    assert not settled(alerts={"new_signatures": False}).close(with_new("abcdefgh"))
