import math

import neat
import numpy as np
import pytest
from click.testing import CliRunner

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.suite import records, tables
from benchmarks.suite.__main__ import main
from benchmarks.suite.comparison import bar_of, crossing, overall
from benchmarks.suite.curve import BudgetSpent, Meter
from benchmarks.suite.fixed_net import FixedNet
from benchmarks.suite.plain_python import interpreted
from benchmarks.suite.rows import GYMNASIUM, TASKS, Row
from benchmarks.suite.searches import SEARCHES
from benchmarks.suite.task import Fit
from neat_k2.network import input_log

XOR = Row("noisy-xor", 30)
# Each game takes a second to compile, so one of each kind stands for the rest.
KINDS = ["pong", "sumo", "raw-wine", "noisy-xor"]


def random_program(task, seed=0):
    net = FixedNet(task, 8)
    return net.program(np.random.default_rng(seed).normal(0, 0.1, net.size))


def founders(task, name="neat"):
    population = CONTESTANTS[name].population({**task.settings, "pop_size": 12}, seed=0)
    return list(population.population.items()), population.config


@pytest.mark.parametrize("name", TASKS)
def test_every_task_has_settings_that_load(name):
    task = TASKS[name]()
    for contestant in ("k2", "neat"):
        settings = CONTESTANTS[contestant].config(task.settings).genome_config
        assert (settings.num_inputs, settings.feed_forward) == (task.num_inputs, task.feed_forward)


@pytest.mark.parametrize("name", KINDS)
def test_an_episode_repeats_and_shows_its_inputs(name):
    task = TASKS[name]()
    program = random_program(task)
    score, rows = task.watch(program, 1234)
    assert score == task.score(program, 1234)
    assert len(rows) > 0
    assert rows.shape[1] == task.num_inputs


@pytest.mark.parametrize("name", KINDS)
def test_a_search_does_not_change_the_fresh_score(name):
    task = TASKS[name]()
    before = task.fresh_score(random_program(task))
    task.scores([random_program(task, seed) for seed in range(5)])
    assert task.fresh_score(random_program(task)) == before


def test_noisy_xor_has_noise_of_a_half():
    task = TASKS["noisy-xor"]()
    program = random_program(task)
    luck = np.array(task.scores([program] * 2000)) - task.fresh_score(program)
    assert (luck.mean(), luck.std()) == pytest.approx((0, 0.5), abs=0.04)


def test_a_compiled_game_scores_as_plain_python_does():
    task = TASKS["pong"]()
    genomes, config = founders(task)
    play, played = interpreted(task.play), set()
    for episode, (_, genome) in enumerate(genomes):
        score, ticks = play(neat.nn.FeedForwardNetwork.create(genome, config), 0, episode)
        compiled, rows = task.watch(neat_k2.Network.create(genome, config).program, episode)
        assert (compiled, len(rows)) == (score, ticks)
        played.add(ticks)
    assert len(played) > 1


def test_the_search_sees_what_activate_would_show_it_or_nothing():
    task = TASKS["pong"](seed=3)
    genomes, config = founders(task, "k2")
    listened = [genome for _, genome in genomes[:4]]
    input_log.listen(config, listened)
    for genome, episode in zip(listened, TASKS["pong"](seed=3).draw_episodes(12), strict=False):
        interpreted(task.play)(neat_k2.Network.create(genome, config), 0, episode)
    expected = input_log.seen_inputs(config)

    input_log.listen(config, listened)
    task.evaluate(genomes, config)
    np.testing.assert_equal(input_log.seen_inputs(config), expected)

    input_log.listen(config, listened)
    TASKS["pong"](show_inputs=False).evaluate(genomes, config)
    assert input_log.seen_inputs(config) is None


def test_a_recurrent_fixed_net_is_an_elman_network():
    task, generator = TASKS["blind-pole"](), np.random.default_rng(0)
    net = FixedNet(task, 8)
    weights = generator.normal(0, 0.3, net.size)
    first, last = weights[:88].reshape(8, 11), weights[88:]
    network, hidden = neat_k2.Network(net.program(weights), 2, 1, False), np.zeros(8)
    for row in generator.normal(size=(5, 2)):
        hidden = np.tanh(2.5 * first @ [*row, 1, *hidden])
        assert network.activate(row) == pytest.approx([np.tanh(2.5 * last @ [1, *hidden])])


def test_a_checkpoint_sees_only_the_evaluations_that_fit_within_it():
    task, spent = TASKS["noisy-xor"](), []

    def winner():
        spent.append(done)

    meter = Meter(task, 300, winner)
    with pytest.raises(BudgetSpent):
        for done in range(0, 1000, 60):  # noqa: B007
            meter.spend(60)
    assert task.checkpoints[:4] == (45, 90, 180, 300)
    assert spent == [0, 60, 180, 300]


class Line(Fit):
    """A straight line through badly scaled inputs."""

    num_inputs, num_outputs = 2, 1
    style = {"activation_default": "identity"}  # noqa: RUF012
    inputs = np.random.default_rng(0).normal([5, 0], [2, 0.5], (20, 2))
    targets = (inputs - inputs.mean(axis=0)) @ [[0.1], [-0.5]]


@pytest.mark.parametrize("name", ["cma-linear", "ars"])
def test_the_peers_that_are_not_neat_fit_a_line(name):
    if name != "ars":
        pytest.importorskip("cma")
    for curve in SEARCHES[name].run(Line(), 900, 0, {}).values():
        assert curve.scores[-1] > 0.999 > curve.scores[0]


def test_gymnasium_gives_the_same_score_without_its_wrappers():
    pytest.importorskip("Box2D")
    import gymnasium

    task = GYMNASIUM["lunar-lander"]()
    network = neat_k2.Network(random_program(task), 8, 4, True)
    environment, total, over = gymnasium.make(task.name), 0.0, False
    observation, _ = environment.reset(seed=7)
    while not over:
        observation, reward, *ends, _ = environment.step(np.argmax(network.activate(observation)))
        total, over = total + reward, any(ends)
    assert task.score(network.program, 7) == pytest.approx(total)


def test_a_crossing_is_interpolated_and_ignores_a_lucky_point():
    places = [100, 400, 1600, 6400]
    assert crossing(places, [0, 1, 3, 4], goal=2) == pytest.approx(800)
    assert crossing(places, [-math.inf, 3, 3, 4], goal=2) == pytest.approx(400)
    assert crossing(places, [3, 0, 0, 3], goal=2) == pytest.approx(3200)
    assert crossing(places, [0, 1, 1, 1], goal=2) is None


def recorded(curves):
    """Records on noisy XOR, whose idle score is 3, at 45, 90, 180 and 300 evaluations."""
    return {
        XOR.entrant(name): [records.Record(XOR.entrant(name), "", [0], [scores], [1.0], [9], 0, 3)]
        for name, scores in curves.items()
    }


def test_the_best_peer_sets_the_goal_and_the_quickest_the_pace():
    found = recorded(
        {
            "neat": [3, 3, 3, 4],
            "cma-hidden": [3, 3, 3.95, 3.96],
            "k2": [3.95, 4, 4, 4],
            "k2-fitness-alone": [3, 3, 3, 3.9],
        }
    )
    bar = bar_of(XOR, found)
    assert (bar.best.entrant.search, bar.quickest.entrant.search) == ("neat", "cma-hidden")
    assert (bar.goal, bar.evaluations) == pytest.approx((3.95, 180))
    pairs = [(bar, found[XOR.entrant(name)][0]) for name in ("k2", "k2-fitness-alone")]
    assert overall(pairs) == pytest.approx((math.sqrt(180 / 45 * 180 / 600), 1, 1))
    page = tables.blocks(found)
    assert "| **4.00×** | 45 / 180 | pycma, 8 hidden |" in page["suite-tuning"]
    assert "4.00× (only 1 rows)" in page["suite-summary"]


@pytest.fixture
def command(tmp_path):
    def invoke(words):
        words = f"noisy-xor --population 30 --budget 90 {words}".split()
        result = CliRunner().invoke(main, [*words, "--results", tmp_path], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return invoke


def test_a_peer_gains_seeds_and_we_start_afresh(command, tmp_path):
    command("--searches neat,k2 --seeds 2")
    first = records.load(tmp_path)[XOR.entrant("neat")][0]
    command("--searches leaders --seeds 3")
    assert "geometric mean" in command("--searches k2 --seeds 1")
    (peer,), (ours,) = (records.load(tmp_path)[XOR.entrant(name)] for name in ("neat", "k2"))
    assert (peer.seeds, peer.scores[:2], ours.seeds) == ([0, 1, 2], first.scores, [0])


def test_a_constant_of_the_search_changes_for_one_run_only():
    before, changed, after = (
        XOR.entrant("k2").run(90, overrides, 0)[""] for overrides in ({}, {"first_hidden": 9}, {})
    )
    assert before.scores == after.scores != changed.scores


@pytest.mark.parametrize("option", ["--trial", "--set elitism=1"])
def test_a_trial_saves_nothing(command, tmp_path, option):
    assert "weights" in command(f"--seeds 1 {option}")
    assert not list(tmp_path.iterdir())
