"""Gymnasium's MountainCar: rock a weak car out of a valley in as few steps as possible."""

from typing import Any

import gymnasium
import numpy as np

import neat_k2

from .task import Floats, Genomes, Task

STARTS = (-0.58, -0.54, -0.5, -0.46, -0.42)  # spread over Gymnasium's range
LEFT_WALL, GOAL, TOP_SPEED = -1.2, 0.5, 0.07
STEP_LIMIT = 200
FRESH_EPISODES = 30
# Observations are mapped to -1..1.
MIDDLE, HALF_RANGE = np.array([-0.3, 0.0]), np.array([0.9, TOP_SPEED])


class MountainCar(Task):
    """Fitness is the mean return from five starts, less the distance left to the goal.

    Gymnasium counts -110 as solved. It has no vector form of this task, so evolution uses
    `drive`, and the winner is scored in Gymnasium itself.
    """

    def __init__(self, seed: int = 0) -> None:
        self.settings = {"num_inputs": 2, "num_outputs": 3, "fitness_threshold": -110}
        self.seed = seed

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        networks = neat_k2.NetworkGroup.create([genome for _, genome in genomes], config)
        total = np.zeros(len(genomes))
        for start in STARTS:
            cars = np.tile([start, 0.0], (len(genomes), 1))
            furthest = cars[:, 0].copy()
            for _ in range(STEP_LIMIT):
                total -= furthest < GOAL
                drive(cars, networks.activate((cars - MIDDLE) / HALF_RANGE).argmax(axis=1))
                np.maximum(furthest, cars[:, 0], out=furthest)
            total -= np.maximum(GOAL - furthest, 0.0)
        for (_, genome), fitness in zip(genomes, (total / len(STARTS)).tolist(), strict=True):
            genome.fitness = fitness

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        network = neat_k2.Network.create(genome, config)
        total = 0.0
        with gymnasium.make("MountainCar-v0") as valley:
            for episode in range(FRESH_EPISODES):
                observation, _ = valley.reset(seed=self.seed * FRESH_EPISODES + episode)
                arrived = timed_out = False
                while not (arrived or timed_out):
                    action = np.argmax(network.activate((observation - MIDDLE) / HALF_RANGE))
                    observation, reward, arrived, timed_out, _ = valley.step(int(action))
                    total += float(reward)
        return {"fresh return": total / FRESH_EPISODES}


def drive(cars: Floats, actions: Any) -> None:
    """Advance rows of (position, velocity) in place; an action is 0 left, 1 coast or 2 right."""
    position, velocity = cars.T
    velocity += 0.001 * (actions - 1) - 0.0025 * np.cos(3 * position)
    velocity.clip(-TOP_SPEED, TOP_SPEED, out=velocity)
    position += velocity
    crashed = position < LEFT_WALL
    position[crashed], velocity[crashed] = LEFT_WALL, 0.0
