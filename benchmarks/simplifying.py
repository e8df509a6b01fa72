"""How much of a K2 winner `simplify` removes, and what that costs on episodes that it never saw."""

import statistics
import time
from typing import Any

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.suite.held_out import HELD_OUT
from benchmarks.suite.task import Task
from benchmarks.suite.tuning import TUNING
from benchmarks.timing import Line

POPULATION, GENERATIONS, SEEDS = 50, 50, 3
SAMPLE_ROWS, TEST_EPISODES = 250, 10  # a run file keeps about as many rows
MOST_KEPT, LEAST_AGREEMENT = 0.5, 0.99


def measure(quick: bool) -> list[Line]:
    tasks = dict(list(TUNING.items())[:1]) if quick else TUNING | HELD_OUT
    lines = []
    for name, kind in tasks.items():
        trials = []
        for seed in range(1 if quick else SEEDS):
            task = kind(seed)
            population = CONTESTANTS["k2"].population(
                {**task.settings, "pop_size": POPULATION}, seed
            )
            winner = population.run(task.evaluate, 2 if quick else GENERATIONS)
            trials.append(trial(task, winner, population.config))
        median = {key: statistics.median(each[key] for each in trials) for key in trials[0]}
        lines.append(
            {
                "task": kind.title + ", held out" * (name in HELD_OUT),
                "connections": f"{median['before']:g} → {median['after']:g}",
                "same decisions": f"{median['agreement']:.1%}",
                "fresh score": f"{median['score']:.3g} → {median['new score']:.3g}",
                "seconds": f"{median['seconds']:.1f}",
                "target": f"{MOST_KEPT:.0%} kept, {LEAST_AGREEMENT:.0%} the same",
                "met": bool(median["kept"] <= MOST_KEPT and median["agreement"] >= LEAST_AGREEMENT),
            }
        )
    return lines


def trial(task: Task, winner: Any, config: Any) -> dict[str, float]:
    network = neat_k2.Network.create(winner, config)
    episodes = [task.inputs_seen(network.program, 1000 + n) for n in range(2 * TEST_EPISODES)]
    # Tables give the same rows in every episode, so for them these are not fresh.
    seen, unseen = episodes[:TEST_EPISODES], episodes[TEST_EPISODES:]
    rows = np.concatenate(seen)
    if task.feed_forward:
        rows = np.random.default_rng(0).permutation(np.unique(rows, axis=0))[:SAMPLE_ROWS]
    started = time.process_time()
    simple = neat_k2.simplify(winner, config, rows)
    seconds = time.process_time() - started
    new_network = neat_k2.Network.create(simple, config)
    return {
        "before": len(winner.connections),
        "after": len(simple.connections),
        "kept": len(simple.connections) / max(len(winner.connections), 1),
        "agreement": np.mean(
            _decisions(network, unseen, task) == _decisions(new_network, unseen, task)
        ),
        "score": task.fresh_score(network.program),
        "new score": task.fresh_score(new_network.program),
        "seconds": seconds,
    }


def _decisions(network: neat_k2.Network, episodes: list[Any], task: Task) -> Any:
    """The largest output, or whether a lone output is over the middle of its activation's range."""
    parts = []
    for rows in episodes:
        network.reset()
        parts.append(network.activate_batch(rows))
    outputs = np.concatenate(parts)
    middle = 0.5 if task.activation == "sigmoid" else 0.0
    return outputs.argmax(axis=1) if task.num_outputs > 1 else outputs[:, 0] > middle
