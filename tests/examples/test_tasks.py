import random

import gymnasium
import neat
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from sklearn.metrics import log_loss

import neat_k2
from benchmarks.contestants import CONTESTANTS
from examples.tasks import boxes, double_pole, mountain_car, recall
from examples.tasks.digits import Digits
from examples.tasks.mirror import Mirror
from examples.tasks.multiplexer import Multiplexer
from examples.tasks.shift import Shift
from examples.tasks.wine import Wine


def population_for(task, name="neat", size=12):
    population = CONTESTANTS[name].population({**task.settings, "pop_size": size}, seed=1)
    return list(population.population.items()), population.config


def newton(_, state, force):
    """A cart and two uniform rods, solved from their mass matrix, not Wieland's closed form."""
    angles, spins = state[1:3], state[4:]
    masses, lengths = np.array([0.1, 0.01]), np.array([0.5, 0.05])
    inertia = np.diag([1.0 + masses.sum(), *(4 / 3 * masses * lengths**2)])
    inertia[0, 1:] = inertia[1:, 0] = masses * lengths * np.cos(angles)
    leverage = masses * lengths * np.sin(angles)
    forces = [force + leverage @ spins**2, *(9.8 * leverage - 2e-6 * spins)]
    return [*state[3:], *np.linalg.solve(inertia, forces)]


def naive_step(state, output):
    force = 10 * np.clip(output, -1, 1)
    return solve_ivp(newton, (0, 0.02), state, args=(force,), rtol=1e-9, atol=1e-11).y[:, -1]


def test_pole_physics_match_an_independent_integrator():
    generator = np.random.default_rng(0)
    states, outputs = generator.uniform(-0.5, 0.5, (20, 6)), generator.uniform(-1.5, 1.5, (20, 1))
    expected = np.array([naive_step(s, o) for s, (o,) in zip(states, outputs, strict=True)])
    inputs = np.empty((20, 6))
    double_pole.advance(states, outputs, inputs, np.zeros(20, np.int64))
    np.testing.assert_allclose(states, expected, atol=2e-4)
    np.testing.assert_allclose(inputs, states / [4.8, 0.52, 0.52, 2, 2, 2])


@pytest.mark.parametrize("velocities", [True, False])
def test_pole_fitness_is_the_steps_that_a_plain_loop_balances(velocities):
    task = double_pole.DoublePole(velocities=velocities)
    genomes, config = population_for(task)
    task.evaluate(genomes, config)
    kind = neat.nn.FeedForwardNetwork if velocities else neat.nn.RecurrentNetwork
    for _, genome in genomes:
        net, state, steps = kind.create(genome, config), np.array(double_pole.START), -1
        while abs(state[0]) <= 2.4 and np.abs(state[1:3]).max() <= np.radians(36):
            inputs = (state / double_pole.INPUT_SCALES)[: task.num_inputs]
            state, steps = naive_step(state, net.activate(inputs)[0]), steps + 1
        assert genome.fitness == steps


def test_only_the_first_balancing_network_takes_the_long_trial(monkeypatch):
    monkeypatch.setattr(double_pole, "GOAL_STEPS", 1000)
    task = double_pole.DoublePole()
    genomes, config = population_for(task, size=3)
    # Linear-quadratic gains for the linearised system, in the network's units.
    gains = [-0.13, -0.94, 0.79, -0.14, -0.96, 0.26]
    for _, genome in genomes[1:]:
        genome.nodes[0].bias = 0.0
        for (source, _), connection in genome.connections.items():
            connection.weight = gains[-1 - source]
    task.evaluate(genomes, config)
    assert genomes[0][1].fitness < double_pole.SHORT_TRIAL
    assert [genome.fitness for _, genome in genomes[1:]] == [1000, double_pole.SHORT_TRIAL]


def test_mountain_car_physics_match_gymnasium():
    valley = gymnasium.make("MountainCar-v0").unwrapped
    valley.reset(seed=0, options={"low": 0.3, "high": 0.3})  # high enough to roll into the wall
    cars, hit_wall, arrived = np.array([valley.state], float), False, False
    while not arrived:
        action = 1 if random.random() < 0.05 else 2 * int(cars[0, 1] > 0)
        arrived = valley.step(action)[2]
        mountain_car.drive(cars, np.array([action]))
        np.testing.assert_allclose(cars[0], valley.state, atol=1e-9)
        hit_wall |= cars[0, 0] == mountain_car.LEFT_WALL
    assert hit_wall


def test_the_multiplexer_outputs_the_addressed_bit():
    task = Multiplexer()
    high, low, *data = task.inputs.T.astype(bool)
    answers = np.where(high, np.where(low, data[3], data[2]), np.where(low, data[1], data[0]))
    assert task.fitness(answers[:, None]) == 1
    assert task.fitness(np.full((64, 1), 0.5)) == 0.75


@pytest.mark.parametrize(("kind", "order"), [(Mirror, [4, 3, 2, 1, 0]), (Shift, [4, 0, 1, 2, 3])])
def test_rearranged_bits(kind, order):
    task = kind(bits=5)
    assert task.fitness(task.inputs[:, order]) == 1
    assert task.fitness(task.inputs) < 0.8


@pytest.mark.parametrize("scale", [1, 2])
def test_summing_a_box_sized_window_finds_every_box(scale):
    task = boxes.Boxes(scale=scale)
    side = 11 * scale
    cells = task.fresh.reshape(-1, side, side)[:, ::scale, ::scale]
    assert (cells.sum(axis=(1, 2)) == 10).all()
    windows = np.lib.stride_tricks.sliding_window_view(cells, (3, 3), (1, 2)).sum(axis=(3, 4))
    found = np.kron(np.pad(windows == 9, ((0, 0), (1, 1), (1, 1))), np.ones((scale, scale)))
    outputs = found.reshape(len(cells), -1)
    assert np.array_equal(outputs == 1, task.fresh_distances == 0)
    assert (
        task.fitness(outputs[:81]) > task.settings["fitness_threshold"] > task.fitness(task.inputs)
    )


def test_digits_fitness_is_the_negated_log_loss():
    task = Digits()
    logits = np.random.default_rng(0).normal(size=(600, 10))
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    assert task.fitness(logits) == pytest.approx(-log_loss(task.labels, probabilities))


def test_wine_tests_on_rows_that_it_does_not_train_on():
    task = Wine(seed=3)
    assert len(np.unique(np.vstack([task.inputs, task.fresh]), axis=0)) == 178
    assert task.fitness(task.targets) == 1


def test_recall_scores_each_output_against_the_bit_two_steps_back():
    task = recall.Recall()
    genomes, config = population_for(task, "k2")
    task.evaluate(genomes, config)
    for _, genome in genomes:
        net = neat_k2.Network.create(genome, config)
        outputs = [net.activate([bit])[0] for bit in task.stream]
        errors = [(outputs[step] - task.stream[step - 2]) ** 2 for step in range(2, 64)]
        assert genome.fitness == pytest.approx(1 - np.mean(errors))
