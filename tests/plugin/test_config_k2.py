import copy
import dataclasses
import io
import pickle
import re

import neat
import pytest

from neat_k2 import K2Genome
from neat_k2.encoding.settings import Settings
from neat_k2.errors import ConfigError, ConfigWarning, SettingError
from neat_k2.plugin.config.k2 import K2GenomeConfig
from neat_k2.plugin.config.keys import K2_ONLY
from tests.support import ROOT, XOR_CONFIG, eval_xor, make_config

pytestmark = pytest.mark.filterwarnings("error::neat_k2.errors.ConfigWarning")


def saved(genome_config):
    file = io.StringIO()
    genome_config.save(file)
    return dict(re.findall(r"(\w+) *= (.*)", file.getvalue()))


def by_neat_config(tmp_path, lines):
    path = tmp_path / "config"
    path.write_text(XOR_CONFIG.read_text().replace("[DefaultGenome]", f"[K2Genome]\n{lines}"))
    return neat.Config(
        K2Genome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation, path
    )


def test_neat_config_reads_a_renamed_section(tmp_path):
    config = by_neat_config(tmp_path, "K = 32  # roomy")
    assert neat.Population(config).run(eval_xor, 2).genes.k == 32


@pytest.mark.parametrize(
    ("line", "message"),
    [("max_dept = 3", "max_dept: .*Did you mean max_depth"), ("k = 3", "k: .*power of two")],
)
def test_neat_config_explains_a_mistake(tmp_path, line, message):
    with pytest.raises(ConfigError, match=rf"\[K2Genome\] {message}"):
        by_neat_config(tmp_path, line)


def test_unset_keys_give_the_encodings_defaults():
    config = K2GenomeConfig({"num_inputs": "2", "num_outputs": "1"})
    assert config.variation.settings == Settings()
    assert (config.input_keys, config.output_keys) == ([-1, -2], [0])


def test_stock_keys_reach_the_variation():
    config = make_config(
        weight_init_type="uniform",
        bias_max_value=4,
        node_add_prob=0.125,
        initial_connection="partial_nodirect 0.3",
    )
    settings = config.genome_config.variation.settings
    assert (settings.weight.init_uniform, settings.bias.init_uniform) == (True, False)
    assert (settings.weight.max_value, settings.bias.max_value) == (30, 4)
    assert (settings.initial_connection, settings.connection_fraction) == ("partial_nodirect", 0.3)
    assert settings.node_add_prob == 0.125


def test_every_setting_has_a_key():
    config = make_config().genome_config
    fields = {field.name for field in dataclasses.fields(Settings)} - {"weight", "bias"}
    assert [name for name in fields if not hasattr(config, name)] == []


@pytest.mark.parametrize("name", K2_ONLY)
def test_every_k2_key_is_documented_with_its_default(name):
    page = (ROOT / "docs" / "config.md").read_text(encoding="utf-8")
    row = re.search(rf"(?m)^\|[^|]*`{name}`[^|]*\|([^|]*)\|", page)
    assert row, f"docs/config.md needs a row for {name}"
    assert K2_ONLY[name].default is None or row[1].strip(" `") == str(K2_ONLY[name].default)


def test_an_assignment_changes_the_genomes_that_follow():
    config = make_config(pop_size=5)
    neat.Population(config)
    for family in ("weight", "bias"):
        setattr(config.genome_config, f"{family}_max_value", 0.001)
    config.genome_config.k = 32
    genome = neat.Population(config).population[1]
    assert genome.genes.k == 32
    assert max(connection.weight for connection in genome.connections.values()) <= 0.001


def test_pin_counts_and_partial_connection_can_be_assigned():
    config = make_config().genome_config
    assert config.input_keys == [-1, -2]
    config.num_inputs = 4
    config.input_shape = (2, 2)
    config.initial_connection = "partial 0.5"
    config.initial_connection = "partial_direct"
    assert config.input_keys == [-1, -2, -3, -4]
    assert config.substrate.input_shape == (2, 2)
    assert saved(config)["initial_connection"] == "partial_direct 0.5"


def test_an_impossible_assignment_is_refused_and_changes_nothing():
    config = make_config().genome_config
    with pytest.raises(SettingError, match=r"weight_mutate_rate: .* from 0 to 1"):
        config.weight_mutate_rate = 8
    assert config.weight_mutate_rate == 0.8


def test_assigning_anything_else_keeps_the_caches():
    config = make_config().genome_config
    variation = config.variation
    config.innovation_tracker = object()
    assert config.variation is variation


@pytest.mark.parametrize("duplicate", [lambda c: pickle.loads(pickle.dumps(c)), copy.deepcopy])
def test_a_copy_has_the_same_settings(duplicate):
    config = make_config(k=32, num_hidden=2).genome_config
    twin = duplicate(config)
    assert twin.variation.settings == config.variation.settings
    assert twin.substrate.k == 32


def test_a_pickle_stays_small_with_100_000_inputs():
    config = make_config(num_inputs=100_000)
    assert len(config.genome_config.input_keys) == config.genome_config.substrate.num_inputs
    assert len(pickle.dumps(config)) < 5000


def test_only_the_k2_keys_that_were_set_are_saved():
    assert not saved(make_config().genome_config).keys() & K2_ONLY
    keys = {"input_locations": [(-1, 1 / 3), (-1, 0.9)], "output_shape": (1, 1), "k": 8}
    texts = saved(make_config(**keys).genome_config)
    assert texts.keys() & K2_ONLY == keys.keys()
    assert K2GenomeConfig(texts).input_locations == ((-1, 1 / 3), (-1, 0.9))


@pytest.mark.parametrize(
    "keys",
    [
        {"aggregation_default": "max"},
        {"aggregation_options": "sum max", "aggregation_mutate_rate": 0.1},
        {"aggregation_options": "sum max", "aggregation_default": "random"},
        {"response_init_stdev": 0.1},
        {"response_mutate_rate": 0.1, "response_mutate_power": 0.1},
        {"time_constant_init_mean": 0.1},
        {"enabled_default": False},
        {"enabled_mutate_rate": 0.5},
    ],
)
def test_a_stock_setting_that_cannot_apply_is_mentioned_once(keys):
    with pytest.warns(ConfigWarning, match=next(iter(keys)).split("_")[0]) as caught:
        config = make_config(pop_size=10, **keys)
        neat.Population(pickle.loads(pickle.dumps(config))).run(eval_xor, 2)
    assert len(caught) == 1


@pytest.mark.parametrize(
    "keys",
    [
        {"aggregation_options": "sum max"},
        {"aggregation_mutate_rate": 0.1},
        {"response_mutate_rate": 0.1},
        {"response_replace_rate": 0.1},
    ],
)
def test_one_that_would_not_have_mattered_is_not(keys, recwarn):
    make_config(**keys)
    assert not recwarn.list
