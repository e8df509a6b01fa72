"""Balance two poles on one cart, by the equations of Wieland (1991) and the set-up of Gomez."""

import math
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

import neat_k2

from .task import Floats, Genomes, Task

GOAL_STEPS = 100_000
SHORT_TRIAL = 200
GRAVITY, CART_MASS, MAX_FORCE, HINGE_FRICTION = -9.8, 1.0, 10.0, 2e-6
POLE_MASSES, HALF_LENGTHS = (0.1, 0.01), (0.5, 0.05)
TRACK_LIMIT, ANGLE_LIMIT = 2.4, math.radians(36)
TIME_STEP, STEPS_PER_ACTION = 0.01, 2
# A state is the cart's position and each pole's angle, then their three velocities.
START = (0.0, 0.07, 0.0, 0.0, 0.0, 0.0)
INPUT_SCALES = (4.8, 0.52, 0.52, 2.0, 2.0, 2.0)


class DoublePole(Task):
    """Fitness is the number of steps before a pole falls or the cart leaves the track."""

    def __init__(self, seed: int = 0, velocities: bool = True) -> None:
        self.num_inputs = 6 if velocities else 3
        self.settings = {
            "num_inputs": self.num_inputs,
            "num_outputs": 1,
            "feed_forward": velocities,
            "activation_default": "tanh",
            "activation_options": "tanh",
            "fitness_threshold": GOAL_STEPS,
        }

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        # Most networks fail at once, so all take a short trial together and few the long one.
        members = [genome for _, genome in genomes]
        solved = False
        for genome, steps in zip(members, self.balance(members, config, SHORT_TRIAL), strict=True):
            if steps == SHORT_TRIAL and not solved:
                [steps] = self.balance([genome], config, GOAL_STEPS)
                solved = steps == GOAL_STEPS
            genome.fitness = float(steps)

    def balance(self, genomes: Sequence[Any], config: Any, limit: int) -> list[int]:
        """The number of steps, up to `limit`, for which each genome keeps its poles up."""
        networks = neat_k2.NetworkGroup.create(genomes, config)
        states = np.tile(START, (len(genomes), 1))
        inputs = (states / INPUT_SCALES)[:, : self.num_inputs].copy()
        steps = np.zeros(len(genomes), np.int64)
        for _ in range(limit):
            if not advance(states, networks.activate(inputs), inputs, steps):
                break
        return steps.tolist()


@numba.njit
def advance(states: Floats, outputs: Floats, inputs: Floats, steps: Any) -> int:
    """Push every cart that is still up, refresh its `inputs` and `steps`, and count those left."""
    work = np.empty((5, 6))
    standing = 0
    for cart in range(len(states)):
        state = states[cart]
        if not _is_up(state):
            continue
        force = MAX_FORCE * min(1.0, max(-1.0, outputs[cart, 0]))
        for _ in range(STEPS_PER_ACTION):
            _runge_kutta(state, force, work)
        for i in range(inputs.shape[1]):
            inputs[cart, i] = state[i] / INPUT_SCALES[i]
        if _is_up(state):
            steps[cart] += 1
            standing += 1
    return standing


@numba.njit
def _is_up(state: Floats) -> bool:
    return abs(state[0]) <= TRACK_LIMIT and max(abs(state[1]), abs(state[2])) <= ANGLE_LIMIT


@numba.njit
def _runge_kutta(state: Floats, force: float, work: Floats) -> None:
    slopes, probe = work[:4], work[4]
    _differentiate(state, force, slopes[0])
    for stage in range(1, 4):
        reach = TIME_STEP if stage == 3 else TIME_STEP / 2
        for i in range(6):
            probe[i] = state[i] + reach * slopes[stage - 1, i]
        _differentiate(probe, force, slopes[stage])
    for i in range(6):
        state[i] += (
            TIME_STEP / 6 * (slopes[0, i] + 2 * (slopes[1, i] + slopes[2, i]) + slopes[3, i])
        )


@numba.njit
def _differentiate(state: Floats, force: float, slope: Floats) -> None:
    sines = math.sin(state[1]), math.sin(state[2])
    cosines = math.cos(state[1]), math.cos(state[2])
    mass = CART_MASS
    for pole in range(2):
        m, length, spin = POLE_MASSES[pole], HALF_LENGTHS[pole], state[4 + pole]
        pull = GRAVITY * sines[pole] + HINGE_FRICTION * spin / (m * length)
        force += m * length * spin * spin * sines[pole] + 0.75 * m * cosines[pole] * pull
        mass += m * (1 - 0.75 * cosines[pole] * cosines[pole])
        slope[4 + pole] = pull
    slope[3] = force / mass
    for pole in range(2):
        slope[4 + pole] = -0.75 * (slope[3] * cosines[pole] + slope[4 + pole]) / HALF_LENGTHS[pole]
    for i in range(3):
        slope[i] = state[3 + i]
