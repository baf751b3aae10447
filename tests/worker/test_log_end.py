from stream_app.worker.log_end import LogEnd


def test_an_end_counts_only_once_it_is_reached():
    end = LogEnd()
    end.answered(100, 10)
    end.answered(101, 20)
    end.answered(102, 30)
    assert [end.idle_at(position) for position in (9, 25, 30)] == [None, 100, 102]


def test_after_an_outage_shippers_get_as_long_again():
    end = LogEnd()
    end.answered(100, 0)
    end.failed(101)
    end.answered(111, 0)
    end.answered(120, 0)
    assert end.idle_at(0) == 100
    end.answered(121, 0)
    assert end.idle_at(0) == 121
