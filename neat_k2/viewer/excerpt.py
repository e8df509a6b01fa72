"""Choose the part of a run that fits in a report, most telling first, and say what does not."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Iterator
from typing import Any

from neat_k2.draw.progress import progress
from neat_k2.draw.style import counted
from neat_k2.errors import NeatK2Error
from neat_k2.measures import GenerationRecord
from neat_k2.runs.run import Run
from neat_k2.viewer import answers, descent
from neat_k2.viewer.questions import ABOUT_A_GENOME, ABOUT_A_RUN
from neat_k2.viewer.subject import Subject
from neat_k2.viewer.values import Answer, to_json

MAX_GENERATIONS = 2000
MAX_GENOMES = 50_000
MAX_DETAILED = 1000
# These limit the time that a report takes: the connections of all its networks (with 50 more for
# each gene), the number of stories, and the connections of a champion that is to be simplified.
_MAX_CONNECTIONS = 3_000_000
_MAX_STORIES = 200
_MAX_SIMPLIFIED = 2000
_NEAR_DEPTH = 5
_BATCH = 100
_DETAILS = ("network", "trial", "genes", "scores", "changes")
_CALLED = {
    "pins": "the inputs to try",
    "score_series": "the charts of named scores",
    "map": "the population map",
    "trial": "the champion's network to try",
    "simplified": "the champion's simplified network",
    "origins": "the origins of the champion's genes",
}


class Excerpt:
    """The answers that a report holds, which take at most `room` bytes once compressed."""

    def __init__(self, run: Run, room: int) -> None:
        self.run = run
        self._subject = Subject(run)
        self._room = room
        self._rows: dict[int, list[Any]] = {}
        self._answers: dict[str, Answer] = {}
        self._too_large: list[str] = []
        self._records = self._choose_generations()
        self._summary = self._subject.identity | answers.summary(run, self._records)
        self._members = {
            record.generation: run.members(record.generation) for record in self._records
        }
        self._room -= _size(self._summary)
        self._add_pedigree(reserve=self._room * 2 // 3)
        self._lists = self._member_lists()
        self._room -= _size(self._lists)
        self._add_champion(reserve=self._room // 4)
        self._add_details()

    def contents(self) -> Answer:
        """Everything, as source.js reads it."""
        own = [info for info in self._summary["runs"] if info["id"] == self.run.id]
        return {
            "summary": {**self._summary, "runs": own, "left_out": self.left_out()},
            "genomes": list(self._rows.values()),
            "partial": len(self._rows) < self._summary["genome_count"],
            "members": self._lists,
            "answers": self._answers,
        }

    def left_out(self) -> list[str]:
        """A sentence for each kind of thing that the run file has and the report lacks."""
        genomes, others = self._summary["genome_count"], len(self.run.runs) - 1
        generations = len(self.run.generations)
        parts = [
            ("The charts cover", len(self._records), generations, "generations"),
            ("The family tree holds", len(self._rows), genomes, "genomes"),
            ("You can look inside", self._count("network"), genomes, "genomes"),
            ("There is a story for", self._count("story"), genomes, "genomes"),
        ]
        lines = [
            f"{words} only {held:,} of the {total:,} {noun}."
            for words, held, total, noun in parts
            if held < total
        ]
        if genomes > 1:
            lines.append("Only the champion has a strip, an explanation, figures and downloads.")
        if self._too_large:
            lines.append(f"There was no room for {', '.join(dict.fromkeys(self._too_large))}.")
        if others:
            lines.append(f"This is run {self.run.id}; the file has {counted(others, 'other run')}.")
        if self.run.status == "running":
            lines.append("The run was still going on when this report was written.")
        return lines

    def _count(self, question: str) -> int:
        return sum(name.startswith(f"{question}/") for name in self._answers)

    def _ask(self, question: str, key: int | None) -> dict[str, Answer]:
        """An answer under its name in the report, or else the reason why there is none."""
        try:
            if key is None:
                return {f"{question}/": ABOUT_A_RUN[question](self._subject)}
            return {f"{question}/{key}": ABOUT_A_GENOME[question](self._subject, key)}
        except NeatK2Error as error:
            return {f"{question}/{'' if key is None else key}": {"error": str(error)}}

    def _take(self, found: dict[str, Answer], reserve: int = 0) -> bool:
        """Keep these answers if there is room. Compressed with the rest, they will take less."""
        size = _size(found)
        if size > self._room - reserve:
            return False
        self._room -= size
        self._answers |= found
        return True

    def _choose_generations(self) -> list[GenerationRecord]:
        records = self.run.generations
        stride = -(-len(records) // MAX_GENERATIONS)
        while True:
            kept = records[:-1:stride] + records[-1:]
            if len(kept) <= 2 or _size(answers.summary(self.run, kept)) <= self._room // 6:
                return kept
            stride *= 2

    def _by_interest(self) -> Iterator[int]:
        """Every key, some more than once: the champion's line first, the rank and file last."""
        run, champion = self.run, self.run.champion_key
        milestones = descent.main_line(run, champion).milestones()
        yield from [*milestones[: descent.MILESTONES], run.best_key]
        for depth in range(1, _NEAR_DEPTH + 1):
            yield from sorted(run.ancestors(champion, depth, most=MAX_DETAILED // 4))
            yield from sorted(run.descendants(champion, depth, most=MAX_DETAILED // 8))
        lists = list(reversed(self._members.values()))
        yield from (keys[0] for keys in lists)
        yield from milestones
        yield from sorted(run.ancestors(champion, most=MAX_GENOMES // 2), reverse=True)
        for rank in itertools.zip_longest(*lists):
            yield from (key for key in rank if key is not None)

    def _add_pedigree(self, reserve: int) -> None:
        wanted = list(dict.fromkeys(self._by_interest()))[:MAX_GENOMES]
        for keys in (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH)):
            rows = answers.rows(self.run, keys)
            self._room -= _size(rows)
            self._rows |= zip(keys, rows, strict=True)
            if self._room < reserve:
                return

    def _member_lists(self) -> dict[int, Answer]:
        lists = {}
        for generation, keys in self._members.items():
            held = self.run.infos(key for key in keys if key in self._rows)
            then = answers.as_they_were(self.run, held, generation)
            lists[generation] = {"keys": list(held), "total": len(keys), "then": then}
        return lists

    def _add_champion(self, reserve: int) -> None:
        """Every answer about the champion and about the run, each if it fits."""
        champion = self.run.champion_key
        questions = dict.fromkeys([*_DETAILS, "story", *ABOUT_A_RUN, *ABOUT_A_GENOME])
        diagram = self._subject.diagram(champion)
        if diagram is None or len(diagram.weights) > _MAX_SIMPLIFIED:
            questions = {each: None for each in questions if not each.startswith("simplified")}
            self._too_large.append(_called("simplified"))
        for question in progress(list(questions), "Explaining the champion"):
            key = None if question in ABOUT_A_RUN else champion
            if not self._take(self._ask(question, key), 0 if question in _DETAILS else reserve):
                self._too_large.append(_called(question))

    def _add_details(self) -> None:
        connections = 0
        others = list(self._rows)[1:MAX_DETAILED]
        for place, key in enumerate(progress(others, "Reading genomes"), 1):
            found: dict[str, Answer] = {}
            for question in [*_DETAILS, *(["story"] if place < _MAX_STORIES else [])]:
                found |= self._ask(question, key)
            sketch = found[f"network/{key}"].get("sketch")
            listed = sketch["counts"]["connections"] if sketch else _MAX_CONNECTIONS // 20
            connections += 50 * self.run.info(key).weights + listed
            if not self._take(found) or connections > _MAX_CONNECTIONS:
                return


def _called(question: str) -> str:
    if "." in question:
        return "some figures" if question.endswith(".svg") else "some downloads"
    return _CALLED.get(question, f"the champion's {question}")


def _size(answer: object) -> int:
    return len(zlib.compress(to_json(answer)))
