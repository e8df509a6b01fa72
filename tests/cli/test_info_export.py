import csv
import io
import json
import runpy

import neat
import pandas
import pytest
from alifedata_phyloinformatics_convert import RosettaTree, alife_dataframe_to_networkx_digraph
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import main
from tests.history.support import by_weights, exactly, new_population, recorded

AWKWARD = 'a,"b"\n名'


def scoring(genomes, config):
    by_weights(genomes, config)
    for key, genome in genomes:
        neat_k2.score(genome, half=key / 2, **{AWKWARD: "=1+1"})


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "run.k2run"
    recorded(path, neat_k2.K2Genome, 2)
    return path, recorded(path, neat.DefaultGenome, fitness=scoring)


def neat_k2_command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_info(history):
    path, witness = history
    best = witness.population.best_genome
    text = neat_k2_command("info", path)
    for fact in ("2 of 2: finished", "6 (0 to 5)", f"genome {best.key},", "*   2", "half = "):
        assert fact in text
    with neat_k2.open_run(path) as run:
        assert text.startswith(run.verdict.headline)
    assert "K2Genome" in neat_k2_command("info", path, "--run", 1)
    assert "[DefaultGenome]" in neat_k2_command("info", path, "--config")
    child = max(witness.parents)
    assert f"{witness.parents[child][0]} (" in neat_k2_command("info", path, "--genome", child)


def test_info_tells_a_k2_genome_s_node_genes_from_its_neurons(history):
    with neat_k2.open_run(history[0], 1) as run:
        best = run.best
    text = neat_k2_command("info", history[0], "--run", 1)
    assert f"node genes {len(best.node_genes)}," in text
    assert f"hidden neurons {len(best.nodes) - 1}, connections {len(best.connections)}" in text


def test_info_counts_only_the_generations_that_were_recorded(tmp_path):
    recorded(path := tmp_path / "late.k2run", generations=1)
    population = new_population()
    population.run(by_weights, 5)
    with neat_k2.record(population, path):
        population.run(by_weights, 2)
    assert neat_k2_command("info", path).count(" 2 (5 to 6)") == 2


def test_measures_csv(history):
    path, _ = history
    rows = list(csv.DictReader(io.StringIO(neat_k2_command("export", path))))
    with neat_k2.open_run(path) as run:
        for row, record in zip(rows, run.generations, strict=True):
            assert list(row) == list(vars(record))
            assert float(row["diversity"]) == record.diversity
            assert sum(json.loads(row["species_sizes"]).values()) == record.population_size
    assert rows[0]["leap"] == ""


def test_the_pedigree_is_an_alife_standard_phylogeny(history, tmp_path):
    path, witness = history
    neat_k2_command("export", path, "pedigree", "-o", tmp_path / "pedigree.csv")
    table = pandas.read_csv(tmp_path / "pedigree.csv")
    graph = alife_dataframe_to_networkx_digraph(table)
    assert set(graph.edges) == {(c, p) for c, parents in witness.parents.items() for p in parents}
    assert list(table["id"]) == list(witness.genomes)
    assert list(table["origin_time"]) == list(witness.birth.values())
    assert set(table["id"][table["destruction_time"].isna()]) == set(witness.members[5])
    assert list(table["score_half"]) == [key / 2 for key in witness.genomes]
    assert set(table[f"score_{AWKWARD}"]) == {"'=1+1"}


def test_the_output_s_name_can_ask_for_the_pedigree(history, tmp_path):
    target = tmp_path / "xor-Pedigree.csv"
    for what, first_column in (((), "id,"), (("measures",), "generation,")):
        neat_k2_command("export", history[0], *what, "-o", target)
        assert target.read_text("utf-8").startswith(first_column)


def test_main_parents_make_one_tree_that_converts_to_newick(history):
    path, witness = history
    table = pandas.read_csv(io.StringIO(neat_k2_command("export", path, "--main-parents")))
    newick = RosettaTree(table).to_newick()
    tree = RosettaTree(table).as_dendropy
    with neat_k2.open_run(path) as run:
        parents = {key: info.main_parent or 0 for key, info in run.infos(witness.genomes).items()}
    assert {node.id: node.parent_node.id for node in tree.nodes() if node.id} == parents
    assert newick.count(";") == 1


def test_the_champion_s_network_is_exported_with_its_names(tmp_path):
    population = new_population(neat_k2.K2Genome)
    neat_k2.record(population, path := tmp_path / "run.k2run", node_names={-1: "speed"})
    winner = population.run(by_weights, 2)
    neat_k2_command("export", path, "-o", player := tmp_path / "player.py")
    assert "speed" in player.read_text("utf-8")
    expected = neat_k2.Network.create(winner, population.config).activate([1, 2])
    assert runpy.run_path(player)["Network"]().activate([1, 2]) == pytest.approx(expected)


def test_an_exported_genome_loads_again(history, tmp_path):
    path, witness = history
    neat_k2_command("export", path, "-o", tmp_path / "best.json")
    best = witness.population.best_genome
    assert exactly(neat_k2.load_genome(tmp_path / "best.json")[0]) == exactly(best)
    neat_k2_command("export", path, "--run", 1, "--genome", 7, "-o", tmp_path / "7.JSON")
    genome, _ = neat_k2.load_genome(tmp_path / "7.JSON")
    assert (type(genome), genome.key) == (neat_k2.K2Genome, 7)


def test_mistakes_get_one_line_and_spoil_no_file(history, tmp_path):
    path, _ = history
    (kept := tmp_path / "kept.json").write_text("earlier", "utf-8")
    neat_k2.record(new_population(), empty := tmp_path / "empty.k2run").close()
    assert "none evaluated" in neat_k2_command("info", empty)
    for arguments, message in [
        (("export", path, "--genome", 999, "-o", kept), "has no genome 999"),
        (("export", path, "pedigree", "-o", kept), "ends in .csv"),
        (("export", path, "measures", "-o", path), "ends in .csv"),
        (("export", path, "-o", tmp_path / "winner.pkl"), "ends in .json for a genome"),
        (("export", path, "-o", tmp_path / "pedigree.json"), "export the pedigree"),
        (("export", path, "-o", tmp_path / "no" / "x.csv"), "x.csv"),
        (("export", empty), "no generation has been evaluated"),
        (("info", kept), "not a neat-k2 run file"),
        (("export", path, "--config", kept), "holds its own config"),
        (("info", path, "--run", 9), "has no run 9"),
    ]:
        (line,) = neat_k2_command(*arguments, status=1).splitlines()
        assert message in line
    assert kept.read_text("utf-8") == "earlier"
