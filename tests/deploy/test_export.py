import json
import random
import runpy
import subprocess
import sys

import neat
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_k2 import AdaptiveGenome, K2Genome, Network, export_network, save_genome
from neat_k2.deploy import render, source_code
from neat_k2.deploy.packing import pack
from neat_k2.errors import ExportError, GenomeError
from neat_k2.network.functions import ACTIVATIONS, AGGREGATIONS
from tests.deploy.runtimes import RUNTIMES, compiled, node
from tests.support import make_config
from tests.varied import varied_genome

TANH = {"activation_default": "tanh", "activation_options": "tanh"}
MIXED = {
    "activation_options": "sigmoid tanh relu gauss identity hat",
    "activation_mutate_rate": 0.3,
    "node_add_prob": 0.6,
    "num_inputs": 3,
    "num_outputs": 2,
}
STOCK = {
    "aggregation_options": "sum product max min maxabs median mean",
    "aggregation_mutate_rate": 0.2,
    "response_init_stdev": 0.3,
}
IMAGE = {"num_inputs": 13 * 11, "input_shape": (13, 11), **TANH}
KINDS = {
    "stock": (neat.DefaultGenome, MIXED | STOCK),
    "stock, recurrent": (neat.DefaultGenome, MIXED | STOCK | {"feed_forward": False}),
    "adaptive, wide": (AdaptiveGenome, MIXED | STOCK | {"num_inputs": 300}),
    "k2": (K2Genome, MIXED),
    "k2, recurrent": (K2Genome, MIXED | {"feed_forward": False}),
    "k2, image, recurrent": (K2Genome, IMAGE | {"num_outputs": 3, "feed_forward": False}),
    "k2, image to image": (K2Genome, IMAGE | {"num_outputs": 143, "output_shape": (13, 11)}),
}
HOSTILE = ['"\\\n*/ ??/ </script>', "größe", "größe", "速度", "class", "{{ 1 }} ${x}\0\u2028"]
each_ending = pytest.mark.parametrize("ending", RUNTIMES)


def assert_exports_exactly(genome, config, path, rows=None, **options):
    if rows is None:
        rows = np.random.default_rng(0).normal(size=(6, config.genome_config.num_inputs))
    expected = Network.create(genome, config).activate_batch(rows)
    export_network(genome, config, path, **options)
    tolerance = 2e-4 if path.suffix == ".onnx" else 1e-10
    for outputs in RUNTIMES[path.suffix](path, rows):
        np.testing.assert_allclose(outputs, expected, rtol=tolerance, atol=tolerance)


@each_ending
@pytest.mark.parametrize("kind", KINDS)
def test_an_export_gives_the_networks_outputs(kind, ending, tmp_path):
    genome_type, keys = KINDS[kind]
    config = make_config(genome_type, **keys)
    assert_exports_exactly(varied_genome(config), config, tmp_path / f"player{ending}")


@each_ending
@pytest.mark.parametrize("most_terms", [0, 1000], ids=["tables", "formulas"])
def test_every_built_in_function(ending, most_terms, tmp_path, monkeypatch):
    monkeypatch.setattr(source_code, "MOST_TERMS_IN_FORMULAS", most_terms)
    functions = [(name, "sum") for name in ACTIVATIONS]
    functions += 2 * [("identity", name) for name in AGGREGATIONS]
    config = make_config(neat.DefaultGenome, num_inputs=5, num_outputs=len(functions))
    genome = varied_genome(config, mutations=0)
    for key, gene in genome.nodes.items():
        gene.activation, gene.aggregation = functions[key]
        gene.bias = 0.0
        genome.connections[-1, key].enabled = key < len(functions) - len(AGGREGATIONS)
    scales = np.repeat([0, 0.1, 1, 30], 5)[:, None]
    rows = np.random.default_rng(0).normal(size=(20, 5)) * scales
    assert_exports_exactly(genome, config, tmp_path / f"player{ending}", rows)


@each_ending
@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_network_with_no_connection(feed_forward, ending, tmp_path):
    config = make_config(
        neat.DefaultGenome, initial_connection="unconnected", feed_forward=feed_forward
    )
    assert_exports_exactly(varied_genome(config, 0), config, tmp_path / f"player{ending}")


@each_ending
@pytest.mark.parametrize("most_terms", [0, 1000], ids=["tables", "formulas"])
def test_a_delay_line_of_plain_copies(ending, most_terms, tmp_path, monkeypatch):
    monkeypatch.setattr(source_code, "MOST_TERMS_IN_FORMULAS", most_terms)
    identity = {"activation_default": "identity", "activation_options": "identity"}
    config = make_config(feed_forward=False, k=8, **identity)
    matrix = np.zeros((8, 8))
    matrix[[0, 5, 3, 4], [5, 3, 4, 7]] = 1.0
    genome = K2Genome.from_genes({1: matrix}, [], config)
    assert Network.create(genome, config).activate_batch(np.eye(4, 2))[-1] == [1.0]
    assert_exports_exactly(genome, config, tmp_path / f"player{ending}")


@each_ending
def test_an_image_network_stays_small(ending, tmp_path):
    """One node gene for each level stands for five million weights."""
    config = make_config(
        num_inputs=50 * 45, input_shape=(50, 45), num_outputs=50 * 45, output_shape=(50, 45), **TANH
    )
    rng = np.random.default_rng(0)
    nodes = {level: np.zeros((4, 4)) for level in range(1, 7)} | {7: rng.normal(size=(4, 4))}
    links = [(n, n + 1, cell, rng.choice([-0.5, 0.5])) for n in range(2, 7) for cell in range(16)]
    genome = K2Genome.from_genes(nodes, [(1, 2, 3, 1.0), *links], config)
    path = tmp_path / f"player{ending}"
    assert_exports_exactly(genome, config, path, rng.normal(size=(2, 50, 45)))
    save_genome(genome, config, tmp_path / "genome.json")
    assert path.stat().st_size < 5 * (tmp_path / "genome.json").stat().st_size


@given(
    st.lists(st.tuples(st.lists(st.integers(-3, 3), min_size=1), st.integers(1, 40)), min_size=1)
)
def test_packing_loses_nothing(stretches):
    numbers = np.cumsum([step for steps, times in stretches for step in steps * times])
    packed = pack(numbers)
    fresh, differences = packed.fresh.tolist(), []
    for taken, back, repeated in packed.copies:
        differences += [fresh.pop(0) for _ in range(taken)]
        for _ in range(repeated):
            differences.append(differences[-back])
    assert np.cumsum(differences).tolist() == numbers.tolist()


@each_ending
def test_names_stay_text(ending, tmp_path):
    config = make_config(neat.DefaultGenome, num_inputs=len(HOSTILE))
    names = {-1 - place: name for place, name in enumerate(HOSTILE)} | {0: HOSTILE[0]}
    path = tmp_path / f"player{ending}"
    assert_exports_exactly(varied_genome(config, 0), config, path, node_names=names)
    if ending == ".py":
        assert runpy.run_path(str(path))["INPUT_NAMES"] == HOSTILE
    elif ending == ".js":
        script = "console.log(JSON.stringify((await import(process.argv[1])).INPUT_NAMES))"
        assert node(script, path) == HOSTILE
        assert "</script" not in path.read_text()
    elif ending == ".onnx":
        assert json.loads(onnx.load(path).metadata_props[0].value) == HOSTILE
    else:
        source = """#include <stdio.h>\n#include "player.c"
        int main(void) {
            const char *names[] = PLAYER_INPUT_NAMES;
            for (int at = 0; at < PLAYER_NUM_INPUTS; at++) printf("%s|", names[at]);
        }\n"""
        printed = subprocess.check_output([compiled(source, tmp_path)]).decode()
        assert printed.split("|")[:-1] == [name.split("\0")[0] for name in HOSTILE]


def test_a_small_network_reads_as_formulas():
    config = make_config(neat.DefaultGenome)
    genome = varied_genome(config, 0)
    genome.connections[-1, 0].weight, genome.connections[-2, 0].weight = 1.5, -2.0
    genome.nodes[0].bias = 0.25
    text = render(genome, config, ".py", node_names={-1: "wind speed", 0: "jump"}).decode()
    formula = "out_jump = sigmoid_activation( 1.5 * in_wind_speed - 2.0 * in_1 + 0.25 )"
    assert formula in " ".join(text.split())


def test_two_networks_share_a_cpp_program(tmp_path):
    for name, kind in (("2048", "stock"), ("My bot", "adaptive, wide")):
        config = make_config(KINDS[kind][0], **KINDS[kind][1])
        export_network(varied_genome(config), config, tmp_path / f"{name}.h")
    source = """#include "2048.h"\n#include "My bot.h"\n#include "2048.h"
    int main() { return NETWORK_2048_NUM_INPUTS + MY_BOT_NUM_INPUTS != 303; }\n"""
    subprocess.run([compiled(source, tmp_path, ["g++"])], check=True)


def test_the_python_file_needs_no_package_and_counts_its_inputs(tmp_path):
    config = make_config()
    export_network(varied_genome(config), config, tmp_path / "player.py")
    command = [sys.executable, "-S", "-E", "-c", "import player; player.Network().activate([1])"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "Expected 2 inputs, got 1." in result.stderr


@pytest.mark.parametrize("genome_type", [K2Genome, neat.DefaultGenome])
def test_a_function_of_the_users_own_is_named(genome_type, tmp_path):
    config = make_config(genome_type)
    config.genome_config.add_activation("sigmoid", lambda z: random.random())
    with pytest.raises(GenomeError, match="the activation 'sigmoid', which you wrote"):
        export_network(varied_genome(config), config, tmp_path / "player.py")


def test_a_refusal_leaves_an_earlier_export(tmp_path):
    config = make_config(neat.DefaultGenome)
    genome = varied_genome(config, 0)
    earlier = export_network(genome, config, tmp_path / "player.py").read_bytes()
    with pytest.raises(ExportError, match=r"as \.json\. Use \.py, "):
        export_network(genome, config, tmp_path / "player.json")
    with pytest.raises(ExportError, match="Cannot write"):
        export_network(genome, config, tmp_path / "missing" / "player.py")
    genome.nodes[0].bias = float("nan")
    with pytest.raises(GenomeError, match="NaN or infinite"):
        export_network(genome, config, tmp_path / "player.py")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]
