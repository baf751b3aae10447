from stream_app.web.incidents import STEP_LIMIT, Incidents
from tests.web.samples import alert

COURSE = [
    alert(kind="forecast", severity="medium"),
    alert(state="update", window=3, severity="critical"),
    alert(state="resolved", window=9, severity="low"),
]


def gathered(records, limit=10):
    incidents = Incidents(limit)
    for record in records:
        incidents.add(record)
    return incidents


def test_an_incident_escalates_rather_than_multiplies():
    (incident,) = gathered(COURSE[:2]).open.values()
    assert (incident.kind, incident.severity, len(incident.steps)) == ("threshold", "critical", 2)


def test_a_resolved_incident_still_says_what_it_was():
    (incident,) = gathered(COURSE).of_zone("dmz")
    assert (incident.resolved, incident.severity) == (COURSE[2].time, "critical")


def test_a_replay_neither_reopens_nor_repeats():
    incidents = gathered([*COURSE, *COURSE[:2], COURSE[2], COURSE[0]])
    assert not incidents.open
    assert [step.state for step in incidents.of_zone("dmz")[0].steps] == ["open", "update", "resolved"]


def test_an_update_is_enough_when_the_opening_record_has_expired():
    assert gathered([COURSE[1]]).open["dmz/0"].opened == COURSE[0].time


def test_resolved_incidents_never_push_out_an_open_one():
    later = [alert(state="resolved", opened=n, window=n) for n in range(1, 50)]
    found = gathered([alert(), *later], limit=2).of_zone("dmz")
    assert [incident.incident for incident in found] == ["dmz/0", "dmz/49", "dmz/48"]


def test_a_long_incident_keeps_its_first_and_latest_steps():
    updates = [alert(state="update", window=n) for n in range(1, 100)]
    steps = gathered([alert(), *updates, *updates[:5]]).open["dmz/0"].steps
    assert (len(steps), steps[0].state, steps[-1].id) == (STEP_LIMIT, "open", updates[-1].id)
