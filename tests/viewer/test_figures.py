"""What the page writes must not mislead: digits, shares, luck, species and names."""

import itertools
import random

import pytest
from playwright.sync_api import expect

import neat_k2
from neat_k2.draw.heredity.family import find_family
from neat_k2.measures.changes import gene_values
from neat_k2.viewer import Viewer, answers, details
from neat_k2.viewer.descent import main_line
from neat_k2.viewer.names import abbreviated
from neat_k2.viewer.subject import Subject
from tests.viewer.pages import recorded, value


def test_numbers_are_told_apart_and_shares_add_up(page, viewer):
    page.open(viewer.url, depth=1)
    cases = {
        123726.0: "123,726",
        0.99996: "0.99996",
        10002991: "10,002,991",
        9999.6: "9,999.6",
        -0.0461234: "−0.04612",
        0.5: "0.5",
        0.500001: "0.5000",
        4 - 4e-16: "≈4",
        1.7e308: "1.7e308",
        -1.23456e-7: "−1.235e−7",
    }
    written = page.call("format", "(m, all) => all.map(each => m.number(each))", list(cases))
    assert written == list(cases.values())

    generator = random.Random(0)
    crowds = [
        sorted(centre + width * generator.random() for _ in range(30))
        for centre, width in itertools.product((0, -4, 1e7, 1e-6, 1e15), (1e-3, 1, 1000))
        if width > 1e-6 * abs(centre)
    ]
    for labels in page.call("format", "(m, all) => all.map(c => c.map(m.apart(c)))", crowds):
        assert all(value(a) < value(b) for a, b in itertools.pairwise(labels))

    weights = [[generator.random() ** 3 for _ in range(count)] for count in range(1, 60)]
    shares = [[0.505, 0.495], *([each / sum(row) for each in row] for row in weights)]
    written = page.call("format", "(m, all) => all.map(m.percentages)", shares)
    for row, labels in zip(shares, written, strict=True):
        read = [0 if label == "<0.1%" else float(label[:-1]) for label in labels]
        assert sum(read) == pytest.approx(100)
        assert read == pytest.approx([100 * share for share in row], abs=1)


def test_a_noisy_run_is_shown_by_its_estimates_and_leads_with_its_verdict(page, tmp_path):
    luck = random.Random(0)

    def noisy(genomes, config):
        for key, genome in genomes:
            genome.fitness = 1e7 + 60 * (key > 12) + luck.gauss(0, 5)

    path = tmp_path / "noisy.k2run"
    recorded(path, elitism=3).run(noisy, 25)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        page.open(viewer.url, tab="changes")
        page.expect_selected(run.champion_key)
        expect(page("#headline")).to_have_text(run.verdict.headline)
        expect(page("#findings li")).to_have_text([str(each) for each in run.verdict.findings])
        expect(page("#generation-name")).to_have_text("Generation 24")
        labels = page(".card .fitness").all_text_contents()
        assert len(set(labels)) == len(labels)

        own = run.estimate(run.champion_key)
        exact = page("#facts data").first.get_attribute("title").split(" ± ")
        assert list(map(value, exact)) == [own.fitness, own.standard_error]
        parent = run.estimate(run.info(run.champion_key).main_parent)
        gain, spread = page("#panel .note data").nth(1).get_attribute("title").split(" ± ")
        assert value(gain.lstrip("+")) == own.fitness - parent.fitness
        assert value(spread) ** 2 == pytest.approx(own.standard_error**2 + parent.standard_error**2)

        page.click("[data-view=story]")
        keys = list(map(int, page(".milestone .chip b").all_text_contents()))
        gains = [value(each.get_attribute("title")) for each in page(".gain data").all()]
        fitnesses = [run.estimate(key).fitness for key in keys]
        assert gains == [after - before for before, after in itertools.pairwise(fitnesses)]
        expect(page(".portrait svg")).to_have_count(len(keys))


def test_a_story_allows_for_luck_as_the_lineage_picture_does(tmp_path):
    luck = random.Random(0)

    def only_luck(genomes, config):
        for _, genome in genomes:
            genome.fitness = luck.gauss(0, 5)

    recorded(path := tmp_path / "luck.k2run", elitism=3).run(only_luck, 25)
    with neat_k2.open_run(path) as run:
        for key in run.members(24):
            assert main_line(run, key).gains() == find_family(run, key).gains()


def test_members_have_the_species_of_that_generation(tmp_path):
    path = tmp_path / "moves.k2run"
    population = recorded(path, elitism=12, compatibility_threshold=99)

    def flat(genomes, config):
        for _, genome in genomes:
            genome.fitness = 1.0

    population.run(flat, 1)
    population.config.species_set_config.compatibility_threshold = 0.0
    population.config.reproduction_config.min_species_size = 1
    population.species.speciate(population.config, population.population, 1)
    population.config.reproduction_config.elitism = 1
    population.run(flat, 1)
    with neat_k2.open_run(path) as run:
        assert run.species_of(0) != run.species_of(1)
        answer = answers.members(run, 0)
        shown = {row[0]: row[3] for row in answer["genomes"]}
        shown |= {key: facts["species"] for key, facts in answer["then"].items()}
        assert shown == run.species_of(0)
        assert run.fitnesses_in(0) == {key: run.fitnesses(key)[0] for key in run.members(0)}


def test_genes_go_by_the_networks_names_and_changes_give_their_values(k2_file):
    with neat_k2.open_run(k2_file) as run:
        subject, seen = Subject(run), set()
        for key in run.members(1) + run.members(5):
            drawn = details.network(subject, key)["sketch"]
            names = [neuron[1] for neuron in drawn["neurons"]]
            rows = details.genes(subject, key)["tables"][0]["rows"]
            weights = {name: weight for name, weight, *_ in rows}
            for source, target, weight, _ in drawn["links"]:
                if names[source] != "h1":  # which stands for all the cells that nothing feeds
                    assert weights[f"{names[source]} → {names[target]}"] == pytest.approx(weight)
            for compared in details.changes(subject, key)["compared"]:
                old = {
                    each.get("weight")
                    for each in gene_values(run.genome(compared["parent"])).values()
                }
                for name, change, before, after in compared["rows"]:
                    seen.add(change)
                    assert change != "added" or after == weights[name]
                    assert change != "removed" or before in old
        assert "weight" in seen and seen & {"added", "removed"}


def test_long_names_that_start_alike_still_differ():
    names = {
        -1: "distance_to_the_next_pipe_top",
        -2: "distance_to_the_next_pipe_bottom",
        -3: "distance_to_the_ground",
        -4: "a very long name of its own",
        0: "flap",
    }
    short = abbreviated(names, 15)
    assert len(set(short.values())) == 5 and max(map(len, short.values())) == 15
    assert short[-1].endswith("top") and "bot" in short[-2] and short[0] == "flap"
