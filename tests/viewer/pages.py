"""The explorer as a test sees it."""

import re

import neat
from playwright.sync_api import expect

import neat_k2
from benchmarks.browser import settle
from tests.support import make_config

NAMES = {-1: '<b>"x"</b>', -2: "вход & 入力", 0: "</script><i>y"}

expect.set_options(timeout=30_000)


def value(text):
    """The number that the page wrote, without any standard error."""
    return float(text.split("±")[0].replace("−", "-").replace(",", ""))


def recorded(path, genome=neat.DefaultGenome, names=None, **keys):
    keys = {"pop_size": 12, "no_fitness_termination": True, **keys}
    population = neat.Population(make_config(genome, **keys))
    neat_k2.record(population, path, node_names=names)
    return population


def newest_is_best(genomes, config):
    for key, genome in genomes:
        genome.fitness = float(key)


class ExplorerPage:
    def __init__(self, tab):
        self.tab = tab
        self.in_chromium = tab.context.browser.browser_type.name == "chromium"
        self.home = ""
        self.problems = []
        tab.on("pageerror", lambda error: self.problems.append(str(error)))
        tab.on("request", self._check_request)

    def __call__(self, selector):
        return self.tab.locator(selector)

    def _check_request(self, request):
        if not request.url.startswith((self.home, "data:")):
            self.problems.append(request.url)

    def open(self, home, **route):
        self.home = home
        self.tab.goto(home + "#" + "&".join(f"{name}={value}" for name, value in route.items()))
        settle(self.tab)

    def click(self, selector, **options):
        self(selector).first.click(**options)
        settle(self.tab)

    def double_click(self, selector):
        if self.in_chromium:
            self(selector).dblclick()
        else:  # Playwright sends Firefox two single clicks
            self(selector).dispatch_event("dblclick")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            settle(self.tab)

    def search(self, text):
        self("#key").fill(str(text))
        self.press("Enter")

    def panel(self, name):
        self.click(f"role=tab[name='{name}']")
        return self("#panel")

    def reload(self):
        self.tab.reload()
        settle(self.tab)

    def call(self, module, script, argument=None):
        """Run a function of (the page's module, the argument) in the page."""
        loaded = f'await import("explorer/{module}.js")'
        return self.tab.evaluate(f"async (argument) => ({script})({loaded}, argument)", argument)

    def table(self, selector="#panel table"):
        """The cells' texts, without the heading. A figure is read as its exact number."""
        script = """rows => rows.map(row => [...row.cells].map(
            cell => cell.querySelector("data") ? [cell.firstChild.title] : cell.textContent))"""
        rows = self(f"{selector} tr:has(td)").evaluate_all(script)
        return [[value(*it) if isinstance(it, list) else it for it in row] for row in rows]

    def expect_focus(self, key):
        expect(self(".card.focus")).to_have_id(f"genome-{key}")
        settle(self.tab)

    def expect_selected(self, key):
        expect(self("#identity h2")).to_have_text(f"Genome {key}")

    def cards(self):
        return {int(key) for key in self(".card .name").all_text_contents()}

    def hidden(self):
        """The total of the "+N more" marks."""
        return sum(int(re.sub(r"\D", "", text)) for text in self(".more text").all_text_contents())

    def chips(self):
        return [int(key) for key in self("#members .chip b").all_text_contents()]

    def middle(self, selector):
        box = self(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def tick(self, chart, generation):
        """A point on the screen, in a chart and above this mark of its axis."""
        return self.middle(f"{chart} .tick.x:text-is('{generation}')")[0], self.middle(chart)[1]

    def boxes(self):
        """Each card's place on the screen, by key."""
        script = "all => all.map(box => [box.parentNode.id, box.getBoundingClientRect().toJSON()])"
        return {int(name[7:]): box for name, box in self(".face").evaluate_all(script)}
