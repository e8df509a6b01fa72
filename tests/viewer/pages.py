"""The explorer as a test sees it."""

import re

from playwright.sync_api import expect

from benchmarks.browser import settle

NAMES = {-1: '<b>"x"</b>', -2: "вход & 入力", 0: "</script><i>y"}

expect.set_options(timeout=30_000)


class ExplorerPage:
    def __init__(self, tab):
        self.tab = tab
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
        return [int(key) for key in self(".chip b").all_text_contents()]

    def boxes(self):
        """Each card's place on the screen, by key."""
        script = "cards => cards.map(card => [card.id, card.getBoundingClientRect().toJSON()])"
        return {int(name[7:]): box for name, box in self(".card").evaluate_all(script)}
