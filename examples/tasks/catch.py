"""Catch a falling ball with a paddle, from raw pixels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import neat_k2

from .task import Floats, Genomes, Task

BALL, PADDLE, PADDLE_HEIGHT = 4, 14, 3  # in pixels
FALL, SPEED = 8, 9  # pixels a frame
GAMES, FRESH_GAMES = 16, 400


class Catch(Task):
    """The screen is 84 × 84 greys from 0 to 255: a bright ball and paddle on a textured wall.

    The largest of three outputs moves the paddle left, not at all, or right. Fitness is the
    mean of 16 games, which are new in each generation: 1 for a catch, and for a miss minus the gap
    as a fraction of the screen. With `walls` above 1, each game has one of so many walls.
    """

    def __init__(self, seed: int = 0, side: int = 84, walls: int = 1) -> None:
        self.settings = {
            "num_inputs": side**2,
            "num_outputs": 3,
            "input_shape": f"{side} {side}",
            "fitness_threshold": math.inf,
        }
        self.side, self.random = side, np.random.default_rng(seed)
        bricks = self.random.uniform(20, 130, (walls, side // 5 + 1, side // 9 + 1))
        bricks = bricks.repeat(5, axis=1).repeat(9, axis=2)[:, :side, :side]
        self.walls = (bricks + self.random.uniform(0, 50, bricks.shape)).round()

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        games = self.deal(GAMES, self.random)
        for _, genome in genomes:
            gaps = self.play(neat_k2.Network.create(genome, config), *games)
            genome.fitness = float(np.mean((gaps == 0) - gaps / self.side))

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        games = self.deal(FRESH_GAMES, np.random.default_rng(2**32))
        gaps = self.play(neat_k2.Network.create(genome, config), *games)
        return {"right": float(np.mean(gaps == 0))}

    def deal(self, count: int, random: np.random.Generator) -> tuple[Floats, Any, Any]:
        """Each game's wall, and the left edges of its ball and its paddle."""
        walls = self.walls[random.integers(len(self.walls), size=count)]
        balls, paddles = (random.integers(self.side - w + 1, size=count) for w in (BALL, PADDLE))
        return walls, balls, paddles

    def play(self, net: Any, screens: Floats, balls: Any, paddles: Any) -> Any:
        """Play all the games at once, and return the pixels by which each ball was missed."""
        games = np.arange(len(screens))[:, None]
        for top in range(0, self.side - PADDLE_HEIGHT - BALL + 1, FALL):
            ball = np.s_[games, top : top + BALL, balls[:, None] + np.arange(BALL)]
            paddle = np.s_[games, -PADDLE_HEIGHT:, paddles[:, None] + np.arange(PADDLE)]
            hidden = screens[ball], screens[paddle]
            screens[ball] = screens[paddle] = 255
            moves = net.activate_batch(screens.reshape(len(screens), -1)).argmax(axis=1) - 1
            screens[ball], screens[paddle] = hidden
            paddles = np.clip(paddles + SPEED * moves, 0, self.side - PADDLE)
        return np.maximum(0, np.maximum(paddles - balls - BALL, balls - paddles - PADDLE) + 1)
