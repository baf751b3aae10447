from tests.engine.bench import ATTACK, CALM, Bench, events, story


def test_ids_depend_on_the_deployment_zone_and_window_but_not_on_the_values():
    def ids(zone="dmz", totals=ATTACK, delay=0, **settings):
        bench = Bench(**settings)
        bench.window += delay
        (alert,) = bench.close({zone: totals})
        return alert.id, alert.incident

    assert ids() == ids(totals=events(7, "critical"))
    assert len({*ids(), *ids(name="other"), *ids(zone="lan"), *ids(delay=1)}) == 8


def test_an_incident_of_history_pages_nobody_even_if_it_ends_live():
    bench = Bench()
    bench.close(ATTACK, historic=True)
    bench.close(CALM, times=30)
    assert [(a.state, a.historic) for a in bench.alerts] == [("open", True), ("resolved", True)]


def test_an_incident_still_going_when_live_data_begins_opens_afresh():
    bench = Bench()
    (old,) = bench.close(ATTACK, times=3, historic=True)
    ended, opened = bench.close(ATTACK, times=3)
    assert (ended.state, ended.incident, ended.historic) == ("resolved", old.incident, True)
    assert (opened.state, opened.kind, opened.historic) == ("open", "threshold", False)
    assert opened.incident != old.incident


def test_a_second_episode_is_a_second_incident():
    bench = Bench()
    for totals in (CALM, ATTACK, CALM, ATTACK):
        bench.close(totals, times=10)
    assert story(bench.alerts) == [("open", "threshold"), ("resolved", "threshold"), ("open", "threshold")]
    assert bench.alerts[0].incident != bench.alerts[2].incident
