"""Exported files: their size beside the saved genome's, and the C's time beside `Network`'s."""

import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.timing import Line, duration, race, ratio, repeated
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.parts import Dense, Maps, Pool

ENDINGS = (".py", ".js", ".c", ".onnx")
MOST_SIZE, MOST_TIME = 5, 2
MUTATIONS, ROWS = 30, 4
NETWORKS = {
    "Stock, 30 → 10": ("neat", {"num_inputs": 30, "num_outputs": 10}),
    "Stock, 784 → 10": ("neat", {"num_inputs": 784, "num_outputs": 10}),
    "K2, 8 → 4, recurrent": ("k2", {"num_inputs": 8, "num_outputs": 4, "feed_forward": False}),
    "K2, 84 × 84 × 4 → 6": (
        "k2",
        {"num_inputs": 84 * 84 * 4, "input_shape": (84, 84, 4), "num_outputs": 6},
    ),
    "K2, 50 × 50 → 50 × 50": (
        "k2",
        {
            "num_inputs": 2500,
            "input_shape": (50, 50),
            "num_outputs": 2500,
            "output_shape": (50, 50),
        },
    ),
}
MAPS = {
    "K2, 50 × 50, 4 maps": ((50, 50), (Maps(3, 1, 4), Pool(50), Dense())),
    "K2, 84 × 84, 8 + 8 maps": (
        (84, 84),
        (Pool(2), Maps(5, 2, 8), Maps(3, 2, 8), Pool(2), Dense()),
    ),
    "K2, 84 × 84 × 4, 4 + 4 maps": ((84, 84, 4), (Maps(3, 1, 4), Maps(3, 2, 4), Pool(7), Dense())),
}
# Each call's outputs are added up and printed, so that the compiler cannot drop the work.
TIMER = """
#include <stdio.h>
#include <time.h>
#include "network.c"
static network_state state;
static double inputs[%d][NETWORK_NUM_INPUTS], outputs[NETWORK_NUM_OUTPUTS];
int main(void) {
    const long rows = fread(inputs, sizeof *inputs, sizeof inputs / sizeof *inputs, stdin);
    double total = 0;
    long calls = 0;
    network_reset(&state);
    const clock_t start = clock();
    for (long batch = 4; clock() - start < CLOCKS_PER_SEC / 20; batch *= 2)
        for (long call = 0; call < batch; call++, calls++) {
            network_activate(&state, inputs[calls %% rows], outputs);
            for (int at = 0; at < NETWORK_NUM_OUTPUTS; at++) total += outputs[at];
        }
    printf("%%g %%g", (double)(clock() - start) / CLOCKS_PER_SEC / calls, total);
}
"""


def measure(quick: bool) -> list[Line]:
    """Of eight mutated founders, each line shows the one whose export is largest for its size."""
    lines = []
    for title, (contestant, settings) in list(NETWORKS.items())[: 1 if quick else None]:
        population = CONTESTANTS[contestant].population({**settings, "pop_size": 8}, seed=0)
        config, genomes = population.config, list(population.population.values())
        for genome in genomes:
            for _ in range(MUTATIONS):
                genome.mutate(config.genome_config)
        with tempfile.TemporaryDirectory() as folder:
            worst = max(genomes, key=lambda each: _growth(each, config, Path(folder), ".c"))
            lines.append(line(title, worst, config, Path(folder), rounds=1 if quick else 5))
    return lines if quick else [*lines, *map(_maps_line, MAPS)]


def _maps_line(title: str) -> Line:
    shape, head = MAPS[title]
    settings = {"num_inputs": math.prod(shape), "input_shape": shape, "num_outputs": 4}
    config = CONTESTANTS["k2"].config(settings)
    substrate = config.genome_config.substrate
    model = Model.empty(substrate).with_heads((head,))
    weights = np.random.default_rng(0).normal(size=model.design.size) / 9
    genome = neat_k2.K2Genome.assemble(1, model.with_weights(weights).genes(0.1), "tanh", substrate)
    with tempfile.TemporaryDirectory() as folder:
        return line(title, genome, config, Path(folder), rounds=5)


def line(title: str, genome: Any, config: Any, folder: Path, rounds: int) -> Line:
    growths = {ending: _growth(genome, config, folder, ending) for ending in ENDINGS}
    (folder / "timer.c").write_text(TIMER % ROWS)
    subprocess.run(["cc", "-O2", "timer.c", "-o", "timer", "-lm"], cwd=folder, check=True)
    rows = np.random.default_rng(0).normal(size=(ROWS, config.genome_config.num_inputs))

    def in_c() -> float:
        return float(subprocess.check_output([folder / "timer"], input=rows.tobytes()).split()[0])

    network = neat_k2.Network.create(genome, config)
    samples = race({"C": in_c, "Network": repeated(network.activate, rows[0])}, rounds)
    times, times_text = ratio(samples["C"], samples["Network"])
    return {
        "network": title,
        "saved genome": f"{(folder / 'genome.json').stat().st_size / 1000:,.0f} KB",
        **{ending: f"{growth:.2g}×" for ending, growth in growths.items()},
        "C": duration(samples["C"]),
        "C / Network": times_text,
        "target": f"size {MOST_SIZE}×, time {MOST_TIME}×",
        "met": max(growths.values()) <= MOST_SIZE and times <= MOST_TIME,
    }


def _growth(genome: Any, config: Any, folder: Path, ending: str) -> float:
    neat_k2.save_genome(genome, config, folder / "genome.json")
    exported = neat_k2.export_network(genome, config, folder / f"network{ending}")
    return exported.stat().st_size / (folder / "genome.json").stat().st_size
