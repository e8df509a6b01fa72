"""The server and `neat-k2 view`, without a browser."""

import http.client
import json
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import neat
import pytest
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import main
from neat_k2.draw.style import typeset
from neat_k2.viewer import Viewer, answers, descent
from neat_k2.viewer.subject import Subject
from tests.support import ROOT, make_config


def ask(url, path, method="GET", **headers):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.parametrize("path", ["/", "/api/summary?start=0"])
def test_only_this_computers_names_are_answered(viewer, path):
    address = urlsplit(viewer.url)
    assert address.hostname == "127.0.0.1"
    assert ask(viewer.url, path, Host=f"localhost:{address.port}")[0] == 200
    for host in ("other.invalid", f"localhost.other.invalid:{address.port}"):
        assert ask(viewer.url, path, Host=host)[0] == 400


def test_it_is_read_only(stock_file, run):
    before = stock_file.read_bytes()
    with Viewer(stock_file) as viewer:
        for method in ("POST", "PUT", "DELETE"):
            assert ask(viewer.url, "/api/summary?start=0", method)[0] == 405
        assert ask(viewer.url, f"/api/genes?of={run.best_key}")[0] == 200
    assert stock_file.read_bytes() == before


@pytest.mark.parametrize(
    ("path", "status", "complaint"),
    [
        ("/api/kin?of=x&depth=1", 400, "whole number"),
        (f"/api/story?of={10**30}", 404, "has no genome"),
        ("/api/members?of=99", 404, "0 to 11"),
        ("/api/summary?start=0&run=5", 404, "has no run 5"),
        ("/api/changes.svg?of=1", 404, "no parent"),
        ("/api/genes?of=1&file=0", 409, "replaced"),
        ("/api/nothing", 404, "not found"),
    ],
)
def test_bad_questions_get_a_reason(viewer, path, status, complaint):
    code, body = ask(viewer.url, path)
    assert code == status and complaint in json.loads(body)["error"]


def test_a_huge_family_is_cut_to_the_nearest_relatives(run, monkeypatch):
    founder = run.main_line(run.best_key)[0]
    near, all_of_them = run.descendants(founder, 1), run.descendants(founder)
    assert not answers.kin(run, founder, "descendants", 30)["partial"]
    monkeypatch.setattr(answers, "MAX_RELATIVES", len(near) + 3)
    answer = answers.kin(run, founder, "descendants", 30)
    keys = {row[0] for row in answer["genomes"]} - {founder}
    assert answer["partial"] and near < keys < all_of_them and len(keys) == len(near) + 3


def test_a_story_accounts_for_every_ancestor_and_compares_its_milestones(run, monkeypatch):
    monkeypatch.setattr(descent, "MILESTONES", 3)
    key = run.members(11)[-1]
    line, story = run.main_line(key), descent.story(Subject(run), key)
    milestones, keys = story["milestones"], [row[0] for row in story["genomes"]]
    assert len(milestones) == 3 < len(line) == sum(each["folded"] + 1 for each in milestones)
    assert (keys[0], keys[-1]) == (line[0], key)
    for above, below, milestone in zip(keys, keys[1:], milestones[1:], strict=False):
        assert milestone["summary"] == typeset(run.changes(below, above).summary(4))


def test_an_elite_is_listed_with_the_fitness_that_it_had_then(tmp_path):
    def fading(genomes, config):
        for key, genome in genomes:
            genome.fitness = key - 100.0 * population.generation

    population = neat.Population(make_config(neat.DefaultGenome, pop_size=8, fitness_threshold=99))
    with neat_k2.record(population, tmp_path / "noisy.k2run"):
        population.run(fading, 2)
    with neat_k2.open_run(tmp_path / "noisy.k2run") as run:
        assert run.info(8).fitness == -92
        assert answers.members(run, 0)["then"][8]["fitness"] == 8


def test_the_command_prints_an_address_that_answers(stock_file, run):
    command = [sys.executable, "-X", "utf8", "-m", "neat_k2", "view", stock_file, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", cwd=ROOT) as process:
        try:
            (url,) = (word for word in process.stdout.readline().split() if "://" in word)
            assert json.loads(ask(url, "/api/summary?start=0")[1])["best"] == run.best_key
        finally:
            process.terminate()


def test_a_busy_port_or_a_missing_file_gets_one_line(stock_file, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for arguments, complaint in (
            ([str(stock_file), "--port", port], f"Cannot use port {port}"),
            ([str(tmp_path / "none.k2run")], "does not exist"),
        ):
            result = CliRunner().invoke(main, ["view", *arguments, "--no-browser"])
            assert result.exit_code == 1
            assert complaint in result.output and result.output.count("\n") == 1
