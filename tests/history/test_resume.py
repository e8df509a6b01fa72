import random
import subprocess
import sys
import time
from pathlib import Path

import neat
import pytest

import neat_k2
from neat_k2 import host, open_run, record, restore_checkpoint
from neat_k2.errors import RunFileError
from tests.history.resuming_script import latest_population
from tests.history.support import (
    ENVIRONMENT,
    KINDS,
    MANY_SPECIES,
    Witness,
    by_weights,
    exactly,
    new_population,
)
from tests.support import checkpoint_before, make_config

SAVED = checkpoint_before(4, "saved-").name
pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checkpointed(path, generations, kind=neat.DefaultGenome, **keys):
    """Run with a checkpoint, SAVED, and return the witness."""
    population = new_population(kind, **keys)
    population.add_reporter(checkpointer := neat.Checkpointer(4, filename_prefix="saved-"))
    witness = Witness(population)
    if path:
        record(population, path, node_names={0: "out"})
    population.run(by_weights, 4)
    population.remove_reporter(checkpointer)
    population.run(by_weights, generations - 4)
    return witness


@pytest.mark.parametrize("reproduction", [neat.DefaultReproduction, neat_k2.K2Reproduction])
@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_run_equals_the_uninterrupted_one(path, kind, reproduction):
    keys = {"reproduction": reproduction, "pop_size": 40, **MANY_SPECIES}
    witness = checkpointed(path, 9, kind, **keys)
    random.seed(99)
    population = restore_checkpoint(SAVED)
    record(population, path)
    assert exactly(population.run(by_weights, 5)) == exactly(witness.population.best_genome)
    with open_run(path) as resumed, open_run(path, 1) as original:
        assert resumed.id == 2
        witness.assert_matches(resumed)
        assert resumed.infos(witness.genomes) == original.infos(witness.genomes)
        assert (resumed.species, resumed.node_names) == (original.species, {0: "out"})
        for ours, theirs in zip(resumed.generations, original.generations, strict=True):
            for name, value in vars(ours).items():
                assert name == "seconds" or value == pytest.approx(getattr(theirs, name)), name


@pytest.mark.parametrize("restore", [restore_checkpoint, neat.Checkpointer.restore_checkpoint])
def test_resuming_from_the_latest_checkpoint_carries_the_same_run_on(path, restore):
    witness = checkpointed(path, 4)
    bred = witness.population.reproduction.ancestors
    record(new_population(seed=2), path).close()
    population = restore(SAVED)
    witness.watch(population)
    bred = {key: bred[key] for key in population.population}
    record(population, path)
    population.run(by_weights, 3)
    witness.parents |= {key: tuple(dict.fromkeys(parents)) for key, parents in bred.items()}
    with open_run(path) as run:
        assert (run.id, run.runs) == (1, [1, 2])
        witness.assert_matches(run)


def test_resuming_from_an_older_checkpoint_branches_and_keeps_what_was_abandoned(path):
    abandoned = checkpointed(path, 8)
    population = restore_checkpoint(SAVED)
    branch = Witness(population)
    record(population, path)
    random.seed(5)
    population.run(by_weights, 3)
    reused = max(branch.genomes)
    assert exactly(branch.genomes[reused]) != exactly(abandoned.genomes[reused])
    with open_run(path, 1) as run:
        abandoned.assert_matches(run)
    with open_run(path) as run:
        assert run.catalog[1][:5] == (2, "finished", 7, 1, 3)
        assert exactly(run.genome(reused)) == exactly(branch.genomes[reused])
        assert run.main_line(reused)[0] in abandoned.members[0]
        assert max(abandoned.genomes) not in run
        for key in branch.members[4]:
            later = {g: got for g, got in run.fitnesses(key).items() if g >= 4}
            assert later == branch.fitnesses[key]
            assert {c for c in run.children(key) if run.info(c).birth > 4} == {
                c for c, parents in branch.parents.items() if key in parents and branch.birth[c] > 4
            }


def test_a_checkpoint_does_not_join_a_lookalike_run_in_another_file(path):
    other = path.with_name("other.k2run")
    checkpointed(other, 4, seed=2)
    checkpointed(path, 4)
    population = restore_checkpoint(SAVED)
    with pytest.warns(UserWarning, match="starts a new run"):
        record(population, other)
    population.run(by_weights, 1)
    with open_run(other) as run:
        assert (run.id, [each.generation for each in run.generations]) == (2, [4])


def test_recording_does_not_bloat_a_checkpoint(path):
    sizes = []
    for place in (None, path):
        checkpointed(place, 4, pop_size=100)
        sizes.append(path.with_name(SAVED).stat().st_size)
    assert sizes[0] < sizes[1] < 1.25 * sizes[0]


def test_a_new_config_does_not_restart_the_node_keys():
    checkpointed(None, 4, node_add_prob=1.0)
    population = restore_checkpoint(SAVED, make_config(neat.DefaultGenome, pop_size=30))
    assert population.config.pop_size == 30
    newest = max(max(genome.nodes) for genome in population.population.values())
    assert population.config.genome_config.get_new_node_key({0: None}) > newest


@pytest.mark.parametrize(
    ("kind", "keys"),
    [(neat.DefaultGenome, {}), (neat_k2.K2Genome, {"num_inputs": 9, "num_outputs": 2})],
    ids=["stock to K2", "more pins"],
)
def test_the_family_tree_goes_on_across_a_conversion(path, kind, keys):
    def outputs(genome, config):
        row = [0.3, -0.7, *[0] * (config.genome_config.num_inputs - 2)]
        return neat_k2.Network.create(genome, config).activate(row)[0]

    before = checkpointed(path, 4, kind)
    population = restore_checkpoint(SAVED, make_config(pop_size=20, fitness_threshold=1e9, **keys))
    after = Witness(population)
    record(population, path)
    population.run(by_weights, 3)
    with open_run(path) as run:
        assert (run.runs, len(run.generations), run.node_names) == ([1], 7, {0: "out"})
        assert run.genome_count == len(before.genomes | after.genomes)
        line = run.main_line(max(after.genomes))
        assert line[0] in before.members[0]
        assert all(run.changes(key).summary() for key in line[1:])
        for key, genome in run.genomes(before.genomes).items():
            assert isinstance(genome, neat_k2.K2Genome)
            expected = outputs(before.genomes[key], before.population.config)
            assert outputs(genome, run.config) == pytest.approx(expected)
        assert neat_k2.draw.lineage(run).source


@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])
def test_a_run_that_starts_from_saved_genomes_descends_from_them(path, kind):
    winners = [new_population(kind, seed=seed).run(by_weights, 2) for seed in (1, 2)]
    config = make_config(kind, pop_size=20, fitness_threshold=1e9, seed=1)
    population = neat_k2.Population(config, start=winners)
    record(population, path)
    population.run(by_weights, 3)
    with open_run(path) as run:
        given = set(run.setup.started_from)
        assert len(given) == 2
        for key in run.members(0):
            assert bool(run.parents(key)) == (key not in given)
            assert run.main_line(key)[0] in given
        last = max(run.members(2))
        assert {origin.key for origin in run.origins(last).values()} <= run.ancestors(last) | {last}
        child = max(run.members(0))
        for full in (False, True):
            assert "given at the start" in neat_k2.draw.lineage(run, child, full=full).source
            assert neat_k2.draw.lineage(run, min(given), "descendants", full=full).source
        assert len(neat_k2.draw.strip(run, child).axes) == 3


def test_a_broken_checkpoint_gets_a_clear_error(path):
    checkpointed(path, 4)
    saved = path.with_name(SAVED)
    saved.write_bytes(saved.read_bytes()[:-3])
    for broken in (saved, path):
        with pytest.raises(RunFileError, match="not a whole neat-python checkpoint"):
            restore_checkpoint(broken)


def test_a_run_killed_twenty_times_keeps_a_whole_pedigree():
    command = [sys.executable, "-m", "tests.history.resuming_script"]
    for _ in range(20):
        with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as child:
            started = (int(line.split()[1]) for line in child.stdout if "evaluating" in line)
            seen = [next(started) for _ in range(random.randint(1, 4))]
            time.sleep(random.uniform(0, 0.01))
            child.kill()
            under_way = max([*seen, *started])
        with open_run("run.k2run") as run:
            kept = max(info.generations for info in run.catalog)
            assert kept >= under_way
            assert run.status == "killed"

    population = latest_population()
    record(population, "run.k2run")
    population.run(by_weights, 1)
    assert [file.name for file in Path().glob("run.*")] == ["run.k2run"]
    with open_run("run.k2run") as run:
        assert run.status == "finished"
        assert {info.status for info in run.catalog} <= {"finished", "killed"}
        assert [each.generation for each in run.generations] == list(range(population.generation))
        assert population.generation > 20
        earlier = set()
        for generation, born in enumerate(run.births()):
            for info in born:
                assert bool(info.parents) == (generation > 0)
                assert set(info.parents) <= earlier
            genomes = run.genomes(run.members(generation))
            stored = [genome.fitness for genome in genomes.values()]
            by_weights(genomes.items(), run.config)
            assert [genome.fitness for genome in genomes.values()] == stored
            earlier = set(genomes)


def test_a_late_score_joins_those_from_before_a_restore(path):
    neat_k2.score(checkpointed(path, 4).population.best_genome, early=1)
    population = restore_checkpoint(SAVED)
    record(population, path)
    neat_k2.score(population.best_genome, late=2)
    with open_run(path) as run:
        assert run.scores(population.best_genome.key) == {"early": 1, "late": 2}


@pytest.mark.skipif(host.SAVES_EVALUATED, reason="neat-python 2.1 itself pickles those objects")
def test_an_object_on_the_best_genome_does_not_break_a_checkpoint(path):
    def keeping_a_function(genomes, config):
        by_weights(genomes, config)
        for _, genome in genomes:
            genome._policy, genome.label = lambda: 0, "kept"

    population = new_population(elitism=0)
    population.add_reporter(neat.Checkpointer(2, filename_prefix="saved-"))
    record(population, path)
    winner = population.run(keeping_a_function, 2)
    restored = restore_checkpoint(checkpoint_before(2, "saved-")).best_genome
    assert (exactly(restored), restored.label, winner._policy()) == (exactly(winner), "kept", 0)
