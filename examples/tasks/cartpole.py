"""Gymnasium's CartPole, with a whole population playing at once in its vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

import neat_k2

from .task import Floats, Genomes, Task

EPISODES = 3
FRESH_EPISODES = 100


class CartPole(Task):
    """Fitness is the mean return of three fresh episodes; solved when all last the 500 steps."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = {"num_inputs": 4, "num_outputs": 1, "fitness_threshold": 500}
        self.random = np.random.default_rng(seed)

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        members = [genome for _, genome in genomes]
        returns = np.mean([self.play(members, config) for _ in range(EPISODES)], axis=0)
        for genome, mean_return in zip(members, returns.tolist(), strict=True):
            genome.fitness = mean_return

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        return {"fresh return": float(self.play([genome] * FRESH_EPISODES, config).mean())}

    def play(self, genomes: Sequence[Any], config: Any) -> Floats:
        """Each genome's return from one episode."""
        networks = neat_k2.NetworkGroup.create(genomes, config)
        carts = gymnasium.make_vec("CartPole-v1", num_envs=len(genomes))
        observations, _ = carts.reset(seed=int(self.random.integers(2**31)))
        returns, playing = np.zeros(len(genomes)), np.ones(len(genomes), bool)
        while playing.any():
            pushes = (networks.activate(observations)[:, 0] > 0.5).astype(int)
            observations, rewards, fell, timed_out, _ = carts.step(pushes)
            returns += rewards * playing
            playing &= ~(fell | timed_out)
        carts.close()
        return returns
