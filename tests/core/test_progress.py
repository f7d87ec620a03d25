import time

import pytest

from piecework.core.progress import map_in_threads


def test_results_and_reports_come_in_order():
    reports = []
    assert map_in_threads(abs, [-3, -1, -2], "stage", lambda *report: reports.append(report)) == [3, 1, 2]
    assert reports == [("stage", done, 3) for done in range(4)]


def test_raising_from_the_callback_drops_the_waiting_items():
    begun = []

    def work(item):
        begun.append(item)
        time.sleep(0.01)

    def cancel(_stage, done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_in_threads(work, range(2000), progress=cancel)
    assert len(begun) < 2000
