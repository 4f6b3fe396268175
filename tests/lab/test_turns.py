"""Timed trials run alone on their machine."""

import threading
from itertools import pairwise

import pytest

from findout.lab.contract import Contract
from findout.lab.turns import is_timed, turn
from support.project import Project, wait_until

SPANS = """
    import sys, time
    began = time.time()
    time.sleep(0.02)
    print("score: 1", file=sys.stdout)
    print(began, time.time(), sys.argv[1], file=open(sys.argv[2], "a"))
"""


@pytest.mark.parametrize(
    ("metric", "timed"),
    [
        *((name, True) for name in ("wall_seconds", "p99_ms", "tokens/s", "meanLatency", "QPS")),
        *((name, False) for name in ("peak_mb", "val_bpb", "items", "rms", "sentiment")),
    ],
)
def test_a_time_or_a_rate_is_timed(metric, timed):
    assert is_timed(Contract(metric=metric, comparator="<", target=1)) == timed


@pytest.mark.slow
def test_no_trial_of_another_process_overlaps_a_timed_one(tmp_path):
    log, running = tmp_path / "spans.txt", []
    for name, metric in (("a", "wall_seconds"), ("b", "wall_seconds"), ("c", "score")):
        project = Project(tmp_path / name)
        project.write("run.py", SPANS)
        plan = project.plan(
            f"python -S run.py {name} {log}",
            contract={"metric": metric, "target": 0, "alpha": 1e-6},
            sandbox={"write": [str(log)]},
        )
        running.append((project, plan))
    with turn(alone=True):  # so that all three start together
        running = [
            (project, project.start("-C", project.folder, "research", "--plan", plan, "--no-gates"))
            for project, plan in running
        ]
        wait_until(
            lambda: all(any(p.folder.glob(".planning/*/threads/*/exp*")) for p, _ in running)
        )
    for _, process in running:
        process.communicate(timeout=60)
        assert process.returncode == 0
    spans = sorted(map(str.split, log.read_text().splitlines()), key=lambda span: float(span[0]))
    assert {span[2] for span in spans} == {"a", "b", "c"}
    assert all(float(first[1]) < float(second[0]) for first, second in pairwise(spans))


def test_threads_share_a_turn_unless_one_is_alone_and_it_is_not_overtaken():
    order, waits = [], {name: threading.Event() for name in ("shares", "timed", "late")}

    def start(name, alone):
        def take():
            with turn(alone=alone, while_waiting=waits[name].set):
                order.append(name)

        thread = threading.Thread(target=take)
        thread.start()
        return thread

    with turn(alone=False):
        start("shares", False).join(10)
        timed = start("timed", True)
        assert waits["timed"].wait(10)
        late = start("late", False)
        assert waits["late"].wait(10)
        assert order == ["shares"]
    timed.join(10)
    late.join(10)
    assert order == ["shares", "timed", "late"]
