from stream_app.worker import pulse


def test_a_worker_is_live_only_while_every_part_with_work_gets_on(monkeypatch):
    clock = [0]
    monkeypatch.setattr(pulse.time, "monotonic", lambda: clock[0])
    beats = pulse.Pulse()
    beats.expect("fold", "forecast")
    clock[0] = pulse.STALL_LIMIT_S + 1
    beats.beat("fold")
    assert not beats.is_live()
    beats.beat("forecast")
    assert beats.is_live()
