import pickle

import neat
import pytest
from click.testing import CliRunner
from PIL import Image

import neat_k2
from neat_k2.cli import main
from tests.support import XOR_CASES, XOR_CONFIG, eval_xor, make_config


@pytest.fixture(scope="module")
def run_file(tmp_path_factory):
    def evaluate(genomes, config):
        eval_xor(genomes, config)
        for _, genome in genomes:
            neat_k2.score(genome, closeness=genome.fitness / 4)

    path = tmp_path_factory.mktemp("network") / "xor.k2run"
    config = make_config(neat_k2.K2Genome, pop_size=20, seed=1, no_fitness_termination=True)
    population = neat.Population(config)
    neat_k2.record(population, path, node_names={-1: "left"}, inputs=[row for row, _ in XOR_CASES])
    population.run(evaluate, 3)
    return path


@pytest.fixture
def network(run_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, ["network", str(run_file), *line.split()])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "left"),
        ("3 --name -1=port", "port"),
        ("--inputs 0.25,1", "= 0.25"),
        ("--view layers", "2 inputs"),
        ("--center 2", "Center"),
        ("--kind weights", "from"),
        ("--kind report-card", "closeness"),
        ("25 --kind changes", "Genome 25"),
        ("4 --against 3", "Genome 3"),
        ("--kind genes", "node gene"),
        ("--kind adjacency", "source"),
        ("--level 2", "level 2"),
        ("--kind importance", "which inputs matter"),
        ("--kind response", "dots: the sample"),
        ("--over left --at 0,1", "other inputs as given"),
        ("--over=-2 --inputs 0,0;0,500", "400"),
    ],
)
def test_every_kind_of_picture(network, tmp_path, line, expected):
    assert network(f"{line} -o out.svg").output == "Wrote out.svg\n"
    assert expected in (tmp_path / "out.svg").read_text(encoding="utf-8")


def test_the_simplified_network_is_drawn_or_saved(network, run_file, tmp_path):
    assert network("--kind simplified").output.endswith("Wrote simplified.svg\n")
    printed = network("--tolerance 0.1 --inputs 0,0;0,0 -o simple.json").output
    with neat_k2.open_run(run_file) as run:
        before = len(run.champion.connections)
    after = len(neat_k2.load_genome(tmp_path / "simple.json")[0].connections)
    assert after < before
    assert f"Kept {after} of {before} connections." in printed


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("winner.json", "Wrote network.svg"),
        ("winner.pickle --config config --kind response --inputs 0,0;1,1", "Wrote response.svg"),
        ("winner.json --kind importance", "holds no sample of inputs"),
        ("winner.json --kind changes", "needs a run file"),
        ("winner.json --tolerance 0.1 --inputs 0,0;1,1 -o winner.json", "being read"),
    ],
)
def test_a_saved_genome(run_file, tmp_path, monkeypatch, line, expected):
    monkeypatch.chdir(tmp_path)
    with neat_k2.open_run(run_file) as run:
        neat_k2.save_genome(run.champion, run.config, "winner.json")
        (tmp_path / "winner.pickle").write_bytes(pickle.dumps(run.champion))
    (tmp_path / "config").write_bytes(XOR_CONFIG.read_bytes())
    assert expected in CliRunner().invoke(main, ["network", *line.split()]).output


def test_an_animation_from_a_csv_file(network, tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n0,1\n1,1\n\n", encoding="utf-8-sig")
    assert network("--inputs rows.csv -o out.gif").exit_code == 0
    assert Image.open(tmp_path / "out.gif").n_frames == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("99999", "99999"),
        ("-o missing/a.svg", "no folder"),
        ("-o a.txt", "Use .svg"),
        ("--inputs 1,2,3", "rows of 2"),
        ("--inputs 1,2;3", "rows of 2"),
        ("--inputs absent.csv", "absent.csv"),
        ("--inputs [0,1]", "neither a file nor numbers"),
        ("--inputs 0,1 --fps 1e-30 -o a.gif", "fps must"),
        ("--over right", "by name: left"),
        ("--tolerance 2", "from 0 to below 1"),
        ("--level -1", "from 1 to"),
        ("1 --kind changes", "no parent"),
        ("--center 1 --kind report-card", "never tested"),
    ],
)
def test_errors_are_one_line(network, line, expected):
    result = network(line)
    assert result.exit_code == 1
    assert len(result.output.splitlines()) == 1
    assert expected in result.output


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--kind genes --cut 0.5", "does not apply"),
        ("-o a.gif", "needs --inputs"),
        ("--block 1", "ROW"),
    ],
)
def test_options_that_do_not_fit_are_refused(network, line, expected):
    result = network(line)
    assert result.exit_code == 2
    assert expected in result.output
