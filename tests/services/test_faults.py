import pytest

from benchmarks.faults import RECOVERY_SECONDS, FaultRun, fault_run


@pytest.mark.drill
def test_no_submission_is_lost_or_counted_twice_whatever_is_killed(either_site):
    kinds = FaultRun(either_site, []).faults()
    tally = fault_run(either_site, submissions=100, faults=len(kinds), seconds_between=0.3, slow=False)
    assert tally.faults.keys() == kinds.keys()
    assert tally.accepted >= 100
    assert (tally.lost, tally.counted_twice, tally.wrong) == (0, 0, 0), f"not all right within {RECOVERY_SECONDS} s"
