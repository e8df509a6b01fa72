import re

import neat
import pytest
from neat.attributes import FloatAttribute
from neat.config import ConfigParameter, DefaultClassConfig

from neat_k2 import AdaptiveGenome, K2Genome, K2Reproduction, host, load_config
from neat_k2.errors import ConfigError, ConfigWarning
from neat_k2.plugin.config.loading import config_from_text
from tests.support import XOR_CONFIG, eval_xor, make_config

pytestmark = pytest.mark.filterwarnings("error::neat_k2.errors.ConfigWarning")

XOR = XOR_CONFIG.read_text()
GENOMES = [K2Genome, AdaptiveGenome, neat.DefaultGenome]
STOCK = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
SHORTEST = """
[NEAT]
pop_size = 20
fitness_threshold = 9
[DefaultSpeciesSet]
[DefaultStagnation]
[DefaultReproduction]
[DefaultGenome]
num_inputs = 2
num_outputs = 1
"""


def edited(text=XOR, **values):
    """The text with these keys replaced, or else added to the genome section. None removes one."""
    for key, value in values.items():
        line = "" if value is None else f"{key} = {value}\n"
        text, count = re.subn(rf"(?m)^{key} *=.*\n", line, text)
        if not count:
            text = text.replace("[DefaultGenome]\n", f"[DefaultGenome]\n{line}")
    return text


@pytest.fixture
def load(tmp_path):
    def load(text, genome=K2Genome, **keywords):
        path = tmp_path / "my.ini"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(path, genome, **keywords)

    return load


@pytest.fixture
def saved(tmp_path):
    def saved(config):
        config.save(tmp_path / "saved.ini")
        return (tmp_path / "saved.ini").read_text()

    return saved


def test_a_stock_genome_gets_what_neat_python_would_give_it(saved):
    ours = load_config(XOR_CONFIG, neat.DefaultGenome)
    theirs = neat.Config(neat.DefaultGenome, *STOCK, XOR_CONFIG)
    assert type(ours) is neat.Config
    assert saved(ours).lower() == saved(theirs).lower()


def test_the_default_genome_is_k2():
    assert load_config(str(XOR_CONFIG)).genome_type is K2Genome


@pytest.mark.parametrize("genome", GENOMES)
def test_a_file_with_nearly_every_key_missing_runs(load, genome):
    config = load(SHORTEST, genome)
    assert config.no_fitness_termination is False
    assert config.genome_config.single_structural_mutation is False
    connection = "full_direct" if genome is K2Genome else "unconnected"
    assert config.genome_config.initial_connection == connection
    assert type(neat.Population(config).run(eval_xor, 2)) is genome


TYPED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "latin-1 comment": lambda text: ("# café\n" + text).encode("latin-1"),
    "comments": lambda text: text.replace("\n", "  # 50% of a = b\n"),
    "tight comments": lambda text: text.replace("\n", ";note\n"),
    "upper case": str.upper,
    "lower case": str.lower,
    "yes and 0": lambda text: text.replace("True", "yes").replace("False", "0"),
    "indented": lambda text: text.replace("\nw", "\n  w").replace("\n[", "\n\t["),
    "colons": lambda text: text.replace(" = ", ": "),
    "quotes": lambda text: text.replace("sigmoid", '"sigmoid"'),
    "spaced headers": lambda text: text.replace("[", "[ ").replace("]", " ]"),
    "minus sign": lambda text: text.replace("-30", "−30"),
    "whole floats": lambda text: edited(text, pop_size="150.0", max_stagnation="2e1"),
    "interpolation": lambda text: edited(text, weight_max_value="%(bias_max_value)s"),
    "own section": lambda text: text + "[Game]\nspeed = 50%\npop_size = many\n",
    "0.92 spelling": lambda text: text.replace("gaussian", "normal"),
}


@pytest.mark.parametrize("genome", [K2Genome, neat.DefaultGenome])
@pytest.mark.parametrize("change", TYPED)
def test_a_file_reads_as_it_was_meant(load, saved, genome, change):
    assert saved(load(TYPED[change](XOR), genome)) == saved(load(XOR, genome))


@pytest.mark.parametrize("text", ["4 6", "4x6", "4 X 6", "4×6", "4,6", "(4, 6)", "[4, 6]"])
def test_shapes(load, text):
    assert load(edited(num_inputs=24, input_shape=text)).genome_config.input_shape == (4, 6)


@pytest.mark.parametrize(
    "text",
    ["-1,-0.5 -1,0.5", "-1, -0.5  -1, 0.5", "[(-1, -.5), (-1, .5)]", "\n  -1,-0.5\n  -1,0.5"],
)
def test_locations(load, text):
    substrate = load(edited(input_locations=text)).genome_config.substrate
    assert substrate.input_locations.tolist() == [[-1, -0.5], [-1, 0.5]]


@pytest.mark.parametrize(
    ("keys", "section", "advice"),
    [
        ({"weight_mutate_powr": 1}, "DefaultGenome", "Did you mean weight_mutate_power"),
        ({"input_shap": "2 1"}, "DefaultGenome", "Did you mean input_shape"),
        ({"elitism": -1}, "DefaultReproduction", "0 or more"),
        ({"pop_size": "1,000"}, "NEAT", "whole number"),
        ({"pop_size": "1.000"}, "NEAT", "whole number"),
        ({"pop_size": ""}, "NEAT", "empty"),
        ({"fitness_criterion": "maximum"}, "NEAT", "did you mean max"),
        ({"species_fitness_func": "meen"}, "DefaultStagnation", "did you mean mean"),
        ({"compatibility_threshold": "3,0"}, "DefaultSpeciesSet", "decimal point"),
        ({"conn_add_prob": 1.5}, "DefaultGenome", "from 0 to 1"),
        ({"conn_add_prob": "50%"}, "DefaultGenome", "50% as 0.5"),
        ({"weight_init_stdev": "nan"}, "DefaultGenome", "finite"),
        ({"weight_min_value": 31}, "DefaultGenome", "above weight_max_value"),
        ({"feed_forward": "maybe"}, "DefaultGenome", "True or False"),
        ({"activation_default": "sigmod"}, "DefaultGenome", "did you mean sigmoid"),
        ({"activation_options": "sigmoid tahn"}, "DefaultGenome", "did you mean tanh"),
        ({"initial_connection": "ful_direct"}, "DefaultGenome", "did you mean full_direct"),
        ({"initial_connection": "partial"}, "DefaultGenome", "partial 0.5"),
        ({"num_inputs": 10**12}, "DefaultGenome", "from 1 to"),
        ({"k": 6}, "DefaultGenome", "power of two"),
        ({"max_depth": 500}, "DefaultGenome", "500"),
        ({"input_shape": "28x28"}, "DefaultGenome", "num_inputs is 2"),
        ({"input_shape": "2 by 1"}, "DefaultGenome", "28x28"),
        ({"input_locations": "0,0 0,0"}, "DefaultGenome", ""),
        ({"input_locations": "0,0 a,b"}, "DefaultGenome", "commas within a point"),
        ({"bias_location": "0,1 1,0"}, "DefaultGenome", "one point"),
    ],
)
def test_an_error_names_the_file_line_section_and_key(load, keys, section, advice):
    text, (key,) = edited(**keys), keys
    line = [row.split(" ")[0] for row in text.splitlines()].index(key) + 1
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert f"my.ini, line {line}, [{section}] {key}: " in str(caught.value)
    assert advice in str(caught.value)


@pytest.mark.parametrize("genome", [K2Genome, neat.DefaultGenome])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pop_size", "popsize", r"\[NEAT\] popsize: .*Did you mean pop_size"),
        ("pop_size", "#", r"\[NEAT\] pop_size: this key is missing"),
        ("fitness_threshold", "#", r"\[NEAT\] fitness_threshold: this key is missing"),
        ("num_inputs", "num_input", r"\[DefaultGenome\] num_input: .*Did you mean num_inputs"),
        ("num_hidden", "num_hiden", r"\[DefaultGenome\] num_hiden: .*Did you mean num_hidden"),
        ("\nelitism", "\nelitsm", r"\[DefaultReproduction\] elitsm: .*Did you mean elitism"),
        ("max_stagnation", "pop_size", r"\[DefaultStagnation\] pop_size: .*belongs in \[NEAT\]"),
        ("# Neurons", "Num_Inputs = 3", r"\[DefaultGenome\] num_inputs: this key is set twice"),
        ("# Neurons", "Neurons", r"line \d+: cannot read 'Neurons'"),
        ("# Neurons", "[NEAT]", r"\[NEAT\] appears twice"),
        ("# Neurons", "[neat]", r"both \[NEAT\] and \[neat\]"),
        ("[NEAT]", "", "line 4: .* before any section"),
        ("[NEAT]", "[Main]", r"no \[NEAT\] section"),
        ("[DefaultStagnation]", "[DefaultStagnaton]", r"Did you mean \[DefaultStagnation\]"),
        ("[DefaultStagnation]", "[Stagnation]", r"Did you mean \[DefaultStagnation\]"),
        ("max_stagnation", "mixing", r"mixing: this key belongs in \[K2Reproduction\]"),
        ("# Speciation", "[K2Reproducton]", r"Did you mean \[K2Reproduction\]"),
    ],
)
def test_a_mistake_in_the_file_is_explained(load, genome, old, new, message):
    with pytest.raises(ConfigError, match=rf"my\.ini.*{message}"):
        load(XOR.replace(old, new), genome)


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("popsize", "Did you mean pop_size"), ("genome_type", "Write genome= instead")],
)
def test_a_wrong_keyword_is_explained(keyword, advice):
    with pytest.raises(ConfigError, match=advice):
        load_config(XOR_CONFIG, **{keyword: 3})


def test_a_file_that_cannot_be_read_is_explained(load, tmp_path):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load(XOR.encode("utf-16")[:-1] + b"\xd8\xff")
    with pytest.raises(ConfigError, match=r"no config file .*Did you mean my\.ini"):
        load_config(tmp_path / "my")
    with pytest.raises(ConfigError, match="Cannot read"):
        load_config(tmp_path)
    with pytest.raises(ConfigError, match="path first"):
        load_config(neat.DefaultGenome, XOR_CONFIG)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_pasted_from_a_web_page_reads_as_meant(load, encoding):
    text = edited(activation_default="\u201ctanh\u201d", weight_min_value="\u20137")
    text = "# caf\xe9\n" + text.replace(" = ", "\xa0=\xa0").replace("num_in", "\u200bnum_in")
    settings = load(text.encode(encoding, "ignore")).genome_config
    assert (settings.activation_default, settings.weight_min_value) == ("tanh", -7)


@pytest.mark.parametrize("genome", [K2Genome, neat.DefaultGenome])
@pytest.mark.parametrize("key", ["screen_width", "node_mutate_rate", "compatibility_threshold"])
def test_a_key_that_neat_python_would_skip_is_only_mentioned(load, genome, key):
    with pytest.warns(ConfigWarning, match=f"{key} is ignored") as caught:
        load(XOR.replace("# Neurons", f"{key} = 1"), genome)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("genome", GENOMES)
def test_a_default_activation_outside_the_options_is_taken_as_0_92_took_it(load, genome):
    config = load(edited(activation_default="tanh"), genome)
    assert neat.Population(config).population[1].nodes[0].activation == "tanh"


@pytest.mark.parametrize(
    "name", ["gelu", "lrelu", "sinc", "relu6", "My_Sigmoid", "cos", "softsign"]
)
def test_an_activation_can_be_added_after_loading(load, name):
    config = load(edited(activation_default=name, activation_options=name, fitness_threshold=0))
    config.genome_config.add_activation(name, lambda z: 0.5)
    assert neat.Population(config).run(eval_xor, 1).fitness == 3


def test_a_whole_section_of_its_own_replaces_the_stock_one(load):
    text = edited(num_hidden=3) + "[K2Genome]\nnum_inputs = 5\nnum_outputs = 1\n"
    k2, stock = (load(text, genome).genome_config for genome in (K2Genome, neat.DefaultGenome))
    assert (k2.num_inputs, k2.num_hidden, stock.num_inputs) == (5, 0, 2)


def test_a_partial_section_of_its_own_adds_to_the_stock_one(load):
    config = load(edited(num_hidden=3) + "[K2Genome]\nk = 32\n").genome_config
    assert (config.substrate.k, config.num_hidden) == (32, 3)


def test_another_genomes_section_serves_when_it_is_the_only_one(load):
    with pytest.warns(ConfigWarning, match=r"\[WalkerGenome\] is read as K2Genome's"):
        assert load(XOR.replace("[DefaultGenome]", "[WalkerGenome]")).genome_config.num_inputs == 2
    with pytest.raises(ConfigError, match=r"no \[K2Genome\] or \[DefaultGenome\] section"):
        load(SHORTEST.partition("[DefaultGenome]")[0])


@pytest.mark.parametrize("genome", GENOMES)
def test_a_k2_reproduction_section_selects_it_and_keeps_the_stock_keys(load, genome):
    config = load(XOR + "[K2Reproduction]\nsurvival_threshold = 0.4 # more\n", genome)
    assert config.reproduction_type is K2Reproduction
    assert config.reproduction_config.survival_threshold == 0.4
    assert config.reproduction_config.elitism == 2


def test_mistakes_in_the_k2_reproduction_section_are_located(load):
    with pytest.raises(ConfigError, match=r"\[K2Reproduction\] recombinaton: .*mean recombination"):
        load(XOR + "[K2Reproduction]\nrecombinaton = panmictic\n")
    with pytest.raises(ConfigError, match=r"my\.ini, line \d+, \[K2Reproduction\] recombination"):
        load(XOR + "[K2Reproduction]\nrecombination = all\n")


def test_k2_genomes_get_k2_reproduction_with_the_files_keys_unless_told_otherwise(load):
    config = load(edited(elitism=3))
    assert (config.reproduction_type, config.reproduction_config.elitism) == (K2Reproduction, 3)
    assert load(XOR, neat.DefaultGenome).reproduction_type is neat.DefaultReproduction
    kept = load(XOR, reproduction=neat.DefaultReproduction)
    assert kept.reproduction_type is neat.DefaultReproduction


@pytest.mark.parametrize("genome", GENOMES)
def test_missing_sections_are_named_once_with_what_is_used_instead(load, genome):
    half = XOR.partition("[DefaultStagnation]")[0]
    with pytest.warns(ConfigWarning) as caught:
        load(half, genome, survival_threshold=0.5)
    (warning,) = caught
    assert warning.filename == __file__
    assert "no [DefaultStagnation] section, so it uses species_fitness_func = mean" in str(warning)
    assert "no [DefaultReproduction] section, so it uses elitism = 0, min_sp" in str(warning)


def test_a_key_of_the_scripts_own_in_the_neat_section(load):
    text = XOR.replace("[NEAT]", "[NEAT]\ngenerations = 50")
    with pytest.warns(ConfigWarning, match="generations is ignored"):
        assert load(text).pop_size == 150
    assert load(text, generations=None).pop_size == 150


def test_a_spiking_config_gives_one_warning_that_names_its_class(load):
    biases = "".join(line + "\n" for line in XOR.splitlines() if line.startswith("bias_"))
    more = "".join(biases.replace("bias_", f"{name}_") for name in "abcd")
    text = XOR.replace("[DefaultGenome]\n", f"[IZGenome]\n{more}")
    with pytest.warns(ConfigWarning, match=r"genome=neat\.iznn\.IZGenome") as caught:
        load(text)
    assert len(caught) == 1
    assert load(text, neat.iznn.IZGenome).genome_config.d_mutate_rate == 0.7


def test_a_file_for_neat_python_0_8_is_named_as_one(load):
    with pytest.raises(ConfigError, match=r"neat-python 0\.8"):
        load("[phenotype]\ninput_nodes = 2\n[genetic]\npop_size = 150\n[species]\n")


@pytest.mark.parametrize("genome", GENOMES)
def test_the_keys_of_neat_python_2_1_are_used_or_said_to_be_ignored(load, genome, recwarn):
    text = edited(compatibility_enable_penalty=0.5, compatibility_include_node_genes="yes")
    text = text.replace("[DefaultReproduction]", "[DefaultReproduction]\nspawn_method=proportional")
    config = load(text, genome, target_num_species=4)
    said = " ".join(str(warning.message) for warning in recwarn)
    k2, new = genome is K2Genome, host.CAN_MINIMISE
    assert ("compatibility_enable_penalty" in said) == (k2 or not new)
    assert ("spawn_method" in said) == (k2 or not new)
    assert ("target_num_species" in said) == (not new)
    assert "include_node_genes" not in said
    if new and not k2:
        assert config.reproduction_config.spawn_method == "proportional"


class GainGene(neat.genes.DefaultNodeGene):
    _gene_attributes = (*neat.genes.DefaultNodeGene._gene_attributes, FloatAttribute("gain"))


class GainGenome(neat.DefaultGenome):
    @classmethod
    def parse_config(cls, params):
        params["node_gene_type"] = GainGene
        params["connection_gene_type"] = neat.genes.DefaultConnectionGene
        config = neat.genome.DefaultGenomeConfig(params)
        config.discount = float(params["discount"])
        return config


class Patient(neat.DefaultStagnation):
    @classmethod
    def parse_config(cls, params):
        keys = [ConfigParameter("species_fitness_func", str), ConfigParameter("patience", int)]
        return DefaultClassConfig(params, keys)


def test_the_users_own_classes_get_their_own_keys(load, saved):
    gains = "".join(line + "\n" for line in XOR.splitlines() if line.startswith("bias_"))
    text = SHORTEST + "discount = 0.9  # a step\n" + gains.replace("bias_", "gain_")
    config = load(text + "[Patient]\npatience = 4\n", GainGenome, stagnation=Patient)
    assert (config.genome_config.discount, config.genome_config.gain_mutate_rate) == (0.9, 0.7)
    assert config.stagnation_config.patience == 4
    assert load(text, GainGenome, stagnation=Patient, patience=5).stagnation_config.patience == 5
    assert config_from_text(saved(config), neat.DefaultGenome).genome_config.num_inputs == 2
    with pytest.raises(ConfigError, match=r"my\.ini, \[DefaultGenome\] .*gain_init_mean"):
        load(SHORTEST, GainGenome)
    with pytest.raises(ConfigError, match=r"\[DefaultGenome\] discount: this key is missing"):
        load(text.replace("discount", "#"), GainGenome)


def test_a_stock_section_may_stay_beside_that_of_a_class_with_other_keys(load):
    with pytest.warns(ConfigWarning, match="max_stagnation, species_elitism are ignored by Pat"):
        config = load(XOR + "[Patient]\npatience = 4\n", stagnation=Patient)
    assert config.stagnation_config.patience == 4


def test_keywords_replace_keys_in_any_section():
    config = make_config(
        reproduction=K2Reproduction,
        recombination="panmictic",
        seed=4,
        max_stagnation=7,
        compatibility_threshold=2,
        feed_forward=False,
        activation_options=["sigmoid", "tanh"],
        bias_location=(0.5, -1),
    )
    assert (config.seed, config.stagnation_config.max_stagnation) == (4, 7)
    assert config.species_set_config.compatibility_threshold == 2
    assert config.reproduction_config.recombination == "panmictic"
    assert config.genome_config.activation_options == ["sigmoid", "tanh"]
    assert config.genome_config.substrate.bias_location.tolist() == [0.5, -1]
    assert not config.genome_config.substrate.feed_forward


@pytest.mark.parametrize("keys", [{"colour": 1}, {"popsize": 5}, {"pop_size": 0}, {"genome": "k2"}])
def test_a_wrong_keyword_is_refused(keys):
    with pytest.raises(ConfigError):
        make_config(**keys)


@pytest.mark.parametrize("seed", [None, 0])
@pytest.mark.parametrize("reproduction", [neat.DefaultReproduction, K2Reproduction])
@pytest.mark.parametrize("genome", GENOMES)
def test_a_saved_config_loads_again_by_every_route(saved, tmp_path, genome, reproduction, seed):
    keys = {"seed": seed, "initial_connection": "partial_direct 0.25", "weight_mutate_power": 1 / 3}
    text = saved(make_config(genome, reproduction=reproduction, **keys))
    path = tmp_path / "saved.ini"
    for config in (
        load_config(path, genome, reproduction=reproduction),
        config_from_text(text, genome),
        neat.Config(genome, reproduction, *STOCK[1:], path),
    ):
        assert (config.seed, config.genome_config.connection_fraction) == (seed, 0.25)
        assert saved(config) == text


@pytest.mark.parametrize("genome", [K2Genome, neat.DefaultGenome])
def test_stored_text_loads_quietly_with_values_that_neat_python_allowed(genome):
    text = edited(conn_add_prob=1.5, survival_threshold=2, response_init_stdev=1, colour="red")
    config = config_from_text(text, genome)
    assert config.genome_config.conn_add_prob == 1.5
    assert config.reproduction_config.survival_threshold == 2


@pytest.mark.parametrize("genome", [K2Genome, neat.DefaultGenome])
@pytest.mark.parametrize(
    ("key", "value"),
    [("feed_forward", "Trud"), ("conn_add_prob", "0*5"), ("num_inputs", 2 * 10**6)],
)
def test_stored_text_that_no_run_can_have_had_is_refused(genome, key, value):
    with pytest.raises(ConfigError, match=key):
        config_from_text(edited(**{key: value}), genome)
