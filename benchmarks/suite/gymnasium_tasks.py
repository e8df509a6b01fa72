"""Gymnasium's own environments, as the final check. A run on one takes minutes."""

from __future__ import annotations

import functools

import numpy as np

import neat_k2
from benchmarks.suite import styles
from benchmarks.suite.task import Task
from neat_k2.encoding.genes import Floats
from neat_k2.network.program import Program


@functools.cache
def _environment(name: str):
    """The environment without its wrappers, which cost time, and its limit of ticks."""
    import gymnasium

    wrapped = gymnasium.make(name)
    return wrapped.unwrapped, wrapped.spec.max_episode_steps


class Environment(Task):
    """One episode from a random start is one evaluation."""

    name: str
    style = styles.TUTORIAL
    populations = (150,)
    fresh_episodes = 10

    def watch(self, program: Program, episode: int) -> tuple[float, Floats]:
        environment, max_ticks = _environment(self.name)
        network = neat_k2.Network(program, self.num_inputs, self.num_outputs, True)
        observation, _ = environment.reset(seed=episode)
        rows, total = [], 0.0
        for _ in range(max_ticks):
            rows.append(observation)
            outputs = network.activate(observation)
            action = outputs.index(max(outputs)) if self.buttons else np.array(outputs)
            observation, reward, ended, _, _ = environment.step(action)
            total += reward
            if ended:
                break
        return float(total), np.array(rows, float)

    def score(self, program: Program, episode: int) -> float:
        return self.watch(program, episode)[0]

    def fresh_score(self, program: Program) -> float:
        return float(np.mean([self.score(program, e) for e in range(self.fresh_episodes)]))


class LunarLander(Environment):
    title = name = "LunarLander-v3"
    num_inputs, num_outputs, buttons = 8, 4, True
    checkpoints = (200, 450, 900, 1500, 2250, 3000, 4500, 6750, 10_000, 15_000)
    fresh_episodes = 20


class BipedalWalker(Environment):
    title = name = "BipedalWalker-v3"
    num_inputs, num_outputs = 24, 4
    checkpoints = (200, 450, 900, 1500, 2250, 3000, 4500, 6750, 9000)


class Hopper(Environment):
    title = name = "Hopper-v5"
    num_inputs, num_outputs = 11, 3
    checkpoints = (200, 450, 900, 1500, 2250, 3000, 4500, 6750, 9000)


GYMNASIUM = {"lunar-lander": LunarLander, "bipedal-walker": BipedalWalker, "hopper": Hopper}
