"""Processor time to the same score, through a fitness function in plain Python with `neat.nn`."""

from __future__ import annotations

import math
import types
from collections.abc import Callable, Sequence
from typing import Any

import neat
import numpy as np

from benchmarks.suite import games
from benchmarks.suite.comparison import crossing, goal_below
from benchmarks.suite.curve import Curve
from benchmarks.suite.rows import idle_score
from benchmarks.suite.searches import SEARCHES
from benchmarks.suite.task import Game
from benchmarks.suite.tuning import TUNING
from benchmarks.timing import Line, duration

GAMES = {"flappy": 900, "pong": 3000, "lander": 3000}  # and their budgets
POPULATION, SEEDS = 30, 9


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_line("pong", 90, seeds=1, peers=["neat"])]
    return [_line(name, budget, SEEDS, ["neat", "neat-0.92"]) for name, budget in GAMES.items()]


def interpreted(play: Any) -> Callable[..., tuple[float, int]]:
    """A game's own source, left uncompiled, with a `neat.nn` network as its player."""

    def think(player: Any, tick: int, inputs: Sequence[float]) -> None:
        player.outputs = player.activate(inputs)

    names = {name: getattr(value, "py_func", value) for name, value in vars(games).items()}
    names["think"] = think
    names["output"] = lambda player, index, count: player.outputs[index]
    names["button"] = lambda player, count: player.outputs.index(max(player.outputs))
    return types.FunctionType(play.py_func.__code__, names)


def in_plain_python(game: type[Game]) -> type[Game]:
    play = interpreted(game.play)

    class Plain(game):
        def evaluate(self, genomes: Sequence[tuple[int, Any]], config: Any) -> None:
            for (_, genome), episode in zip(genomes, self.draw_episodes(len(genomes)), strict=True):
                network = neat.nn.FeedForwardNetwork.create(genome, config)
                genome.fitness = play(network, self.world, episode)[0]

    return Plain


def _line(name: str, budget: int, seeds: int, peers: list[str]) -> Line:
    game, settings = in_plain_python(TUNING[name]), {"pop_size": POPULATION}
    SEARCHES["k2"].run(game(), 90, 0, settings)  # this loads the compiled code
    curves: dict[str, list[Curve]] = {who: [] for who in ("k2", *peers)}
    for seed in range(seeds):
        for who, runs in curves.items():
            runs.append(SEARCHES[who].run(game(seed), budget, seed, settings)[""])
    scores = {who: np.median([run.scores for run in runs], axis=0) for who, runs in curves.items()}
    goal = goal_below(max(scores[who][-1] for who in peers), idle_score(name))
    seconds = {
        who: crossing(np.median([run.seconds for run in runs], axis=0), scores[who], goal)
        for who, runs in curves.items()
    }
    speed_up = min(seconds[who] or math.inf for who in peers) / (seconds["k2"] or math.inf)
    return {
        "game": game.title,
        "goal": float(goal),
        **{SEARCHES[who].title: duration([s]) if s else "never" for who, s in seconds.items()},
        "speed-up": f"{speed_up:.3g}×",
        "seeds × evaluations": f"{seeds} × {budget:,}",
        "target": "1×",
        "met": bool(speed_up >= 1),
    }
