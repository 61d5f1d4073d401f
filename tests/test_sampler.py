from itertools import pairwise

import numpy as np
import pytest
import torch
from diffusers import DDPMScheduler, DPMSolverMultistepScheduler, RePaintScheduler

from dar_core.diffusion.encoding import one_hot, to_signal
from dar_core.diffusion.sampler import repaint, seeded_noise
from dar_core.diffusion.schedule import CLEAN, Schedule, calls_at, repaint_schedule
from dar_core.diffusion.windows import windowed
from dar_core.reasoning.guidance import NoiseBias

SCHEDULE, CPU, SHAPE = Schedule(), torch.device("cpu"), (6, 7, 4)
NOTHING_SEEN = torch.full(SHAPE[:2], 255, dtype=torch.uint8)


def toy(x, t):
    return (x.roll(1, 1) + x * (1 - t / 1000)).softmax(-1)


def noise_in(x, t):
    return (x - SCHEDULE.alpha[t] * to_signal(toy(x, t))) / SCHEDULE.sigma[t]


def shared_noise(seed=0):
    """Our noise source and a generator for diffusers that give the same numbers."""
    ours, theirs = (torch.Generator().manual_seed(seed) for _ in range(2))
    return (lambda: torch.randn(1, *SHAPE, generator=ours)), theirs


def test_the_schedule_is_ddpms():
    assert np.allclose(SCHEDULE.alpha[:-1] ** 2, DDPMScheduler().alphas_cumprod, rtol=1e-4)


@pytest.mark.parametrize(
    ("steps", "jump", "repeats", "calls"), [(250, 10, 10, 2410), (500, 10, 10, 4910), (50, 5, 3, 140), (20, 5, 2, 35)]
)
def test_the_resampling_schedule_is_repaints(steps, jump, repeats, calls):
    oracle = RePaintScheduler()
    oracle.set_timesteps(steps, jump, repeats)
    theirs = oracle.timesteps.tolist()
    ours = calls_at(repaint_schedule(theirs[:1] + sorted(set(theirs), reverse=True)[1:], jump, repeats))
    assert len(ours) == calls
    # diffusers calls the network on arriving at a lower timestep, one stride above its label after a jump.
    assert sum(u < t for t, u in pairwise([1000, *theirs])) == calls
    assert len(calls_at(repaint_schedule(SCHEDULE.timesteps(steps, "even"), jump, repeats))) == calls
    assert sum(u >= t for t, u in pairwise(ours)) == (repeats - 1) * len(range(0, steps - jump, jump))


@pytest.mark.parametrize("eta", [1.0, 0.4, 0.0])
def test_steps_agree_with_diffusers_repaint(eta):
    seen = torch.randint(4, SHAPE[:2], generator=torch.Generator().manual_seed(1)).byte()
    seen[2:, 3:] = 255
    oracle = RePaintScheduler(clip_sample=False)
    oracle.set_timesteps(20, 1, 1)
    oracle.eta = eta
    noise, generator = shared_noise()
    x = torch.randn(1, *SHAPE, generator=generator)
    original, known = to_signal(one_hot(seen, 4))[None], (seen != 255).float()[None, ..., None]
    steps = list(repaint(toy, SCHEDULE, repaint_schedule(oracle.timesteps.tolist()), seen, noise, eta))
    assert len(steps) == 20
    for step in steps:
        assert torch.allclose(step.x, x, atol=2e-3)
        x = oracle.step(noise_in(x, step.t), step.t, x, original, known, generator).prev_sample


def test_steps_agree_with_diffusers_ddpm():
    oracle, (noise, generator) = DDPMScheduler(clip_sample=False), shared_noise()
    timesteps = SCHEDULE.timesteps(50, "even")
    oracle.set_timesteps(timesteps=timesteps)
    x = torch.randn(1, *SHAPE, generator=generator)
    for step in repaint(toy, SCHEDULE, repaint_schedule(timesteps), NOTHING_SEEN, noise):
        assert torch.allclose(step.x, x, atol=2e-3)
        x = oracle.step(noise_in(x, step.t), step.t, x, generator).prev_sample


def test_a_jump_equals_diffusers_many_small_steps_back(monkeypatch):
    oracle = RePaintScheduler()
    oracle.set_timesteps(20, 1, 1)
    monkeypatch.setattr("diffusers.schedulers.scheduling_repaint.randn_tensor", lambda *_, **__: torch.zeros(1))
    kept = oracle.undo_step(torch.ones(1), 401).item()
    draws = iter([torch.ones(1, *SHAPE), torch.full((1, *SHAPE), 2.0)])
    (step,) = repaint(toy, SCHEDULE, [400, 450, CLEAN], NOTHING_SEEN, lambda: next(draws))
    assert step.after_jump
    assert torch.allclose(step.x, torch.tensor(kept + 2 * (1 - kept**2) ** 0.5), atol=1e-4)


PRIOR = torch.tensor([0.6, 0.3, 0.1])


def exact(x, t):
    """The true denoiser for cells that are drawn independently from PRIOR."""
    return (PRIOR.log() + 2 * SCHEDULE.alpha[t] / SCHEDULE.sigma[t] ** 2 * x).softmax(-1)


def class_shares(eta, repeats=0, *guides):
    stops = repaint_schedule(SCHEDULE.timesteps(100, "even"), 5, repeats)
    unseen = torch.full((80, 80), 255, dtype=torch.uint8)
    *_, last = repaint(exact, SCHEDULE, stops, unseen, seeded_noise(0, 1, (80, 80, 3), CPU), eta, guides)
    return last.x0_probs.argmax(-1).flatten().bincount() / 6400


@pytest.mark.parametrize(("eta", "repeats"), [(0, 0), (1, 0), (1, 3)])
def test_the_sampler_draws_from_a_known_distribution(eta, repeats):
    assert torch.allclose(class_shares(eta, repeats), PRIOR, atol=0.025)


def test_a_bias_outlives_resampling_only_if_sustained():
    mean, spread = torch.tensor([0, 0, 0.7]), torch.ones(3)
    assert class_shares(0, 0, NoiseBias(mean, spread, sustained=False))[2] > 0.18
    assert class_shares(1, 3, NoiseBias(mean, spread, sustained=False))[2] < 0.12
    assert class_shares(1, 3, NoiseBias(mean, spread))[2] > 0.18


def test_the_initial_noise_has_the_bias_mean_and_spread():
    bias = NoiseBias(torch.tensor([0, 0, 0.7]), torch.tensor([1, 1, 2.0]))
    first = next(repaint(exact, SCHEDULE, [999, CLEAN], NOTHING_SEEN, seeded_noise(0, 200, (6, 7, 3), CPU), 1, [bias]))
    assert torch.allclose(first.x.mean((0, 1, 2)), bias.mean, atol=0.06)
    assert torch.allclose(first.x.std((0, 1, 2)), bias.spread, atol=0.06)


def test_second_order_steps_agree_with_diffusers_dpm_solver():
    oracle = DPMSolverMultistepScheduler(algorithm_type="sde-dpmsolver++", prediction_type="sample")
    oracle.set_timesteps(timesteps=(timesteps := SCHEDULE.timesteps(10, "focused")))
    noise, generator = shared_noise()
    x = torch.randn(1, *SHAPE, generator=generator)
    for step in repaint(toy, SCHEDULE, repaint_schedule(timesteps), NOTHING_SEEN, noise, order=2):
        assert torch.allclose(step.x, x, atol=2e-3)
        x = oracle.step(to_signal(toy(x, step.t)), step.t, x, generator=generator).prev_sample


def test_overlapping_windows_give_what_one_would_and_the_rest_is_outside():
    x, windows = torch.randn(2, 12, 12, 4), [(slice(0, 8), slice(left, left + 8)) for left in (0, 4)]
    probs = windowed(lambda seen: lambda x, t: x.softmax(-1), torch.zeros(12, 12), windows)(x, 0)
    assert torch.allclose(probs[:, :8], x[:, :8].softmax(-1), atol=1e-6) and (probs[:, 8:, :, 0] == 1).all()
