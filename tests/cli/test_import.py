"""Checkpoints and pickles of every neat-python, whose script and classes are not at hand."""

import gzip
import json
import math
import pickle
import runpy
import statistics

import neat
import pytest
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import main
from tests.history.support import KINDS, by_weights, exactly, new_population
from tests.support import FIXTURES, XOR_CASES, XOR_CONFIG, checkpoint_before

FOLDER = FIXTURES / "checkpoints"
VERSIONS = ["0.92", "1.1", "2.0", "2.1"]
CASES = [inputs for inputs, _ in XOR_CASES]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def facts_of(version):
    return json.loads((FOLDER / version / "facts.json").read_text("utf-8"))


def outputs(genome, config):
    return neat_k2.Network.create(genome, config).activate_batch(CASES)[:, 0].tolist()


@pytest.mark.parametrize("version", VERSIONS)
def test_checkpoints_become_a_run(version):
    facts = facts_of(version)
    said = command("import", *(FOLDER / version).glob("checkpoint-*"), "-o", "old.k2run")
    assert "do not hold parents" in said
    with neat_k2.open_run("old.k2run") as run:
        for record, fitnesses in zip(run.generations, facts["fitnesses"], strict=False):
            assert record.best_fitness == max(fitnesses.values())
            assert record.mean_fitness == pytest.approx(statistics.mean(fitnesses.values()))
            for key in run.members(record.generation):
                assert run.fitnesses(key)[record.generation] == fitnesses[str(key)]
        whole = [record.generation for record in run.generations if record.diversity > 0]
        assert whole == ([3, 7] if version == "2.1" else [4, 8])
        assert len(run.members(whole[0])) == 10
        assert math.isnan(run.generations[1].diversity)
        assert (run.champion.key, run.genome(run.members(0)[0]).legs) == (facts["winner"], 4)
        assert outputs(run.champion, run.config) == pytest.approx(facts["outputs"])
        assert run.setup.functions["activation"] == ["bent"]
    assert "Parents      unknown" in command("info", "old.k2run", "--genome", facts["winner"])


def test_the_other_commands_take_an_imported_run(tmp_path):
    command("import", *(FOLDER / "0.92").glob("checkpoint-*"))
    for name, output in [("plot", "a.svg"), ("report", "a.html"), ("lineage", "tree.svg")]:
        command(name, "imported.k2run", "-o", output)
    assert "parents unknown" in (tmp_path / "tree.svg").read_text("utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_a_checkpoint_alone_gives_its_genomes_exactly(kind):
    population = new_population(kind)
    population.add_reporter(neat.Checkpointer(2))
    population.run(by_weights, 2)
    saved = checkpoint_before(2, "neat-checkpoint-")
    command("import", saved)
    members = neat_k2.restore_checkpoint(saved).population
    with neat_k2.open_run("imported.k2run") as run:
        assert run.config.genome_type is kind
        assert [*map(exactly, run.genomes(members).values())] == [*map(exactly, members.values())]
        assert run.champion.fitness == population.best_genome.fitness


def test_checkpoints_of_different_runs_are_refused(tmp_path):
    mixed = FOLDER / "0.92" / "checkpoint-3", FOLDER / "2.0" / "checkpoint-8"
    assert "different runs" in command("import", *mixed, status=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_pickled_winner_is_described_and_exported(version):
    winner, config, facts = (
        FOLDER / version / "winner.pickle",
        FOLDER / "config.ini",
        facts_of(version),
    )
    assert "Add --config" in command("info", winner, status=1)
    assert f"{facts['winner']}, a WalkerGenome" in command("info", winner, "--config", config)
    command("export", winner, "--config", config, "-o", "winner.json")
    assert outputs(*neat_k2.load_genome("winner.json")) == pytest.approx(facts["outputs"])
    for source in ("winner.json", max((FOLDER / version).glob("checkpoint-*"))):
        command("export", source, "-o", "player.py")
        player = runpy.run_path("player.py")["Network"]()
        assert [player.activate(row)[0] for row in CASES] == pytest.approx(facts["outputs"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # neat-python pickles itertools.count
def test_a_pickle_that_holds_its_config_needs_no_other(tmp_path, kind, protocol):
    population = new_population(kind)
    winner = population.run(by_weights, 2)
    for held in ((winner, population.config), population):
        (tmp_path / "both").write_bytes(pickle.dumps(held, protocol))
        command("export", "both", "-o", "winner.json")
        assert exactly(neat_k2.load_genome("winner.json")[0]) == exactly(winner)


@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])
@pytest.mark.parametrize("keys", [{"num_inputs": 5}, {"feed_forward": False, "conn_add_prob": 1}])
def test_a_pickle_is_refused_under_the_wrong_config(tmp_path, kind, keys):
    (tmp_path / "winner").write_bytes(pickle.dumps(new_population(kind, **keys).run(by_weights, 9)))
    assert next(iter(keys)) in command("info", "winner", "--config", XOR_CONFIG, status=1)


def test_reading_a_pickle_calls_nothing_that_it_names(tmp_path):
    class Touching:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    winner = new_population().run(by_weights, 1)
    winner.extra = Touching()
    (tmp_path / "winner").write_bytes(pickle.dumps(winner))
    (tmp_path / "other").write_bytes(gzip.compress(pickle.dumps(Touching())))
    command("info", "winner", "--config", XOR_CONFIG)
    assert "holds no genome" in command("info", "other", status=1)
    assert "not a checkpoint" in command("import", "other", status=1)
    assert not (tmp_path / "touched").exists()


def test_a_cut_checkpoint_gets_one_line(tmp_path):
    whole = (FOLDER / "2.0" / "checkpoint-4").read_bytes()
    for length in (0, 1, 20, len(whole) // 2, len(whole) - 3):
        (tmp_path / "cut").write_bytes(whole[:length])
        (line,) = command("import", "cut", status=1).splitlines()
        assert "not a whole pickle or checkpoint" in line
