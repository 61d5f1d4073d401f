import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from dar_core import Settings
from dar_core.errors import InputError
from dar_core.ui.budget import REFILL_S, Budget, Budgets
from dar_core.ui.hosting import PUBLIC_LIMITS, Limits
from dar_core.ui.jobs import Job, Stopped
from dar_core.ui.uploads import admitted
from dar_core.ui.worker import QueuedReasoner


def test_calls_are_spent_and_come_back_evenly():
    now = [0.0]
    budget = Budget(Limits(calls=100), lambda: now[0])
    budget.spend(90)
    with pytest.raises(InputError, match=f"Try again in {REFILL_S // 2} s"):
        budget.require(60)
    now[0] = REFILL_S / 2
    budget.spend(60)
    now[0] = 100 * REFILL_S
    assert budget.is_unused
    with pytest.raises(InputError, match="gives a visitor 100"):
        budget.require(101)


def test_memory_is_shared_by_a_visitors_jobs_and_given_back():
    budget = Budget(PUBLIC_LIMITS)
    with Job(budget) as first, Job(budget) as second:
        first.hold(300)
        with pytest.raises(InputError, match="Your other work has 316 MB"):
            second.hold(100)
    assert budget.is_unused


def test_a_visitor_is_the_nearest_public_address():
    budgets = Budgets(PUBLIC_LIMITS)
    own = budgets.of("10.0.0.1", "203.1.1.1")
    assert budgets.of("10.0.0.2", "203.9.9.9, 203.1.1.1, 10.0.0.7") is budgets.of("203.1.1.1", "203.2.2.2") is own
    assert budgets.of("10.0.0.1", "203.2.2.2") is not own
    assert budgets.of("2a00:1::1", "") is budgets.of("2a00:1::2", "junk")


def test_runs_share_one_budget_however_the_reasoner_is_copied(reasoner, room):
    with Job(Budget(Limits(calls=10), lambda: 0)) as job:
        queued, settings = QueuedReasoner(reasoner, job), Settings(samples=2, steps=3)
        queued.reason(room, "bed", settings=settings)
        with pytest.raises(InputError, match="more network calls than you have left"):
            queued.knowing(reasoner.matrix).using().reason(room, "bed", settings=settings)


def test_a_run_whose_client_has_gone_stops_and_frees_its_memory(reasoner, room):
    steps, budget = [], Budget(Limits())
    with pytest.raises(Stopped), Job(budget, lambda: not steps) as job:
        steps.extend(QueuedReasoner(reasoner, job).stream(room, "bed", settings=replace(Settings(), steps=2000)))
    assert 0 < len(steps) < 1000 and budget.is_unused


def test_an_archive_is_refused_by_what_it_would_unpack_to():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.npy", bytes(4 << 20))
    with Job(Budget(Limits(memory_mb=16))) as job, pytest.raises(InputError, match="MB of memory"):
        job.receive("../map.npz", io.BytesIO(packed.getvalue()))
        admitted(job, job.folder / "map.npz")


def test_a_large_building_pays_for_each_window_and_a_public_app_gives_it_fewer(reasoner, room):
    wide = replace(room, labels=np.tile(room.labels, (4, 4)))
    settings, budget = Settings(samples=1, steps=1), Budget(replace(PUBLIC_LIMITS, calls=5), lambda: 0)
    with Job(Budget(Limits())) as own, Job(budget) as public:
        queued = QueuedReasoner(reasoner, public)
        assert QueuedReasoner(reasoner, own).cost(wide, settings) > queued.cost(wide, settings) == 4
        queued.reason(wide, "bed", settings=settings)
    budget.require(1)
    with pytest.raises(InputError, match="more network calls than you have left"):
        budget.require(2)
