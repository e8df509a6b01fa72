"""The worked examples of the encoding's rules."""

import json

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network
from tests.support import FIXTURES, make_config

CASES = json.loads((FIXTURES / "k2-cases.json").read_text(encoding="utf-8"))
CLOSE = {"rtol": 0, "atol": 1e-9}


def points(locations):
    return " ".join(",".join(map(str, point)) for point in locations)


@pytest.mark.parametrize("case", CASES["adjacency"], ids=lambda case: case["name"])
def test_adjacency(case):
    genome = K2Genome.from_genes(case["nodes"], case["links"], make_config(k=case["k"]))
    matrix = genome.adjacency()
    assert genome.depth == case["depth"]
    if "adjacency" in case:
        np.testing.assert_allclose(matrix, case["adjacency"], **CLOSE)
    else:
        assert np.count_nonzero(matrix) == case["nonzero_entries"]
        figures = [case["sum"], case["frobenius_norm"]]
        np.testing.assert_allclose([matrix.sum(), np.linalg.norm(matrix)], figures, **CLOSE)


@pytest.mark.parametrize("case", CASES["networks"])
def test_network(case):
    config = make_config(
        k=case["k"],
        dimensions=case["dimensions"],
        feed_forward=case["feed_forward"],
        activation_default=case["activation"],
        activation_options=case["activation"],
        num_inputs=len(case["input_locations"]),
        num_outputs=len(case["output_locations"]),
        input_locations=points(case["input_locations"]),
        output_locations=points(case["output_locations"]),
        bias_location=points([case["bias_location"]]),
    )
    genome = K2Genome.from_genes(case["nodes"], case["links"], config)
    assert config.genome_config.substrate.depth_for(genome.depth) == case["network_depth"]
    stock = neat.nn.FeedForwardNetwork if case["feed_forward"] else neat.nn.RecurrentNetwork
    for kind in (Network, stock):
        network = kind.create(genome, config)
        outputs = [network.activate(row) for row in case["inputs"]]
        np.testing.assert_allclose(outputs, case["outputs"], **CLOSE)
