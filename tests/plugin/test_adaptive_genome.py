import copy
import math
import pickle
import statistics

import neat
import pytest

from neat_k2 import AdaptiveGenome, difference, load_config, volatility
from neat_k2.errors import ConfigError
from neat_k2.plugin.adaptive_genome import LARGEST_STEP, SMALLEST_STEP
from tests.support import XOR_CONFIG, eval_xor, make_config

FIXED_STRUCTURE = {
    f"{part}_{change}_prob": 0 for part in ("conn", "node") for change in ("add", "delete")
} | {"enabled_mutate_rate": 0, "weight_replace_rate": 0, "bias_replace_rate": 0}


def founders(**keys):
    config = make_config(AdaptiveGenome, **{"pop_size": 2} | FIXED_STRUCTURE | keys)
    return list(neat.Population(config).population.values()), config


def steps(genome):
    return [gene.step for gene in genome.connections.values()]


def test_steps_start_at_the_mutate_powers_and_are_not_weights():
    (genome, _), config = founders(weight_mutate_power=0.25, bias_mutate_power=2)
    assert (steps(genome), genome.nodes[0].bias_step) == ([0.25, 0.25], 2)
    other = copy.deepcopy(genome)
    other.connections[-1, 0].step = 1.25
    assert (volatility(genome, config), volatility(other, config)) == (2.5, 3.5)
    assert difference(genome, other, config) == genome.distance(other, config.genome_config) == 0


def test_each_weight_moves_by_its_own_new_log_normal_step():
    (parent, _), config = founders(weight_mutate_rate=1)
    before = parent.connections[-1, 0]
    before.step = 0.01
    drifts, moves = [], []
    for _ in range(600):
        child = pickle.loads(pickle.dumps(parent))
        child.mutate(config.genome_config)
        after = child.connections[-1, 0]
        drifts.append(math.log(after.step / before.step))
        moves.append((after.weight - before.weight) / after.step)
    expected = math.sqrt(1 / (2 * 3) + 1 / (2 * math.sqrt(3)))
    assert statistics.fmean(drifts) == pytest.approx(0, abs=0.1)
    assert statistics.stdev(drifts) == pytest.approx(expected, rel=0.1)
    assert statistics.stdev(moves) == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize(
    ("adaptation", "bounds"), [(0, (1, 1)), (10, (SMALLEST_STEP, LARGEST_STEP))]
)
def test_steps_and_weights_stay_within_bounds(adaptation, bounds):
    limits = {"weight_min_value": -2, "weight_max_value": 2, "weight_mutate_power": 1}
    (genome, _), config = founders(step_adaptation=adaptation, **limits)
    seen = []
    for _ in range(100):
        genome.mutate(config.genome_config)
        seen += steps(genome)
        assert all(abs(gene.weight) <= 2 for gene in genome.connections.values())
    assert (min(seen), max(seen)) == bounds


def test_a_step_is_inherited_with_its_weight():
    parents, config = founders(num_inputs=30, num_outputs=10)
    for parent in parents:
        parent.fitness = 1.0
        for gene in parent.connections.values():
            gene.step = abs(gene.weight)
        for node in parent.nodes.values():
            node.bias_step = abs(node.bias)
    child = AdaptiveGenome(3)
    child.configure_crossover(*parents, config.genome_config)
    assert steps(child) not in map(steps, parents)
    assert all(gene.step == abs(gene.weight) for gene in child.connections.values())
    assert all(node.bias_step == abs(node.bias) for node in child.nodes.values())


def test_selection_shrinks_the_steps_near_an_optimum():
    def closeness(genomes, config):
        for _, genome in genomes:
            genome.fitness = -sum((gene.weight - 1) ** 2 for gene in genome.connections.values())

    results = []
    for adaptation in (1, 0):
        keys = {"pop_size": 40, "seed": 0, "compatibility_threshold": 100, "weight_mutate_rate": 1}
        config = make_config(AdaptiveGenome, step_adaptation=adaptation, **keys, **FIXED_STRUCTURE)
        results.append(neat.Population(config).run(closeness, 30))
    adaptive, fixed = results
    assert max(steps(adaptive)) < 0.05
    assert abs(adaptive.fitness) < abs(fixed.fitness) / 100


def test_a_stock_config_loads_runs_and_round_trips(tmp_path):
    config = load_config(XOR_CONFIG, AdaptiveGenome, step_adaptation=0.5, pop_size=20)
    config.save(tmp_path / "saved")
    stock = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    again = neat.Config(AdaptiveGenome, *stock, str(tmp_path / "saved"))
    assert again.genome_config.step_adaptation == 0.5
    winner = neat.Population(again).run(eval_xor, 5)
    assert str(pickle.loads(pickle.dumps(winner))) == str(winner)
    assert "bias_step=" in str(winner)


def test_an_impossible_rate_is_refused():
    with pytest.raises(ConfigError, match="step_adaptation"):
        make_config(AdaptiveGenome, step_adaptation=-1)
