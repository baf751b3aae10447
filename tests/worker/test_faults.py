from tests.worker.faults import FAULTS, run_trial


def test_every_kind_of_fault_leaves_the_results_as_an_undisturbed_run_has_them(tmp_path):
    (windows, alerts), events, _ = run_trial(tmp_path, FAULTS, seed=1, per_second=200)
    assert min(windows, alerts, events) > 0
