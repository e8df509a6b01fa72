"""Choose the part of a run that fits in a report, most telling first, and say what does not."""

from __future__ import annotations

import functools
import itertools
import zlib
from collections.abc import Iterable, Iterator

from neat_k2.draw.progress import progress
from neat_k2.draw.style import counted
from neat_k2.errors import DrawError, LimitError
from neat_k2.history.facts import GenomeInfo
from neat_k2.measures import GenerationRecord
from neat_k2.runs.run import Run
from neat_k2.viewer import answers, details
from neat_k2.viewer.values import Answer, to_json

MAX_GENERATIONS = 2000
MAX_GENOMES = 50_000
MAX_DETAILS = 1500
# These bound the time: the connections listed in all, where a gene counts as 50, and the steps of
# main lines followed.
_MAX_CONNECTIONS = 4_000_000
_MAX_STORY_STEPS = 60_000
_NEAR_STEPS = 5
_BATCH = 100


class Snapshot:
    """The answers that a report holds, which take at most `room` bytes once compressed."""

    def __init__(self, run: Run, room: int) -> None:
        self.run = run
        self._room = room
        self._infos: dict[int, GenomeInfo] = {}
        self._details: dict[str, Answer] = {}
        self._stories: dict[str, Answer] = {}
        self._extras: dict[str, Answer] = {}
        self._missing_extras: list[str] = []
        self._records = self._choose_generations()
        self._summary = answers.summary(run, self._records)
        self._members = {
            record.generation: run.members(record.generation) for record in self._records
        }
        self._take(self._summary, at_any_price=True)
        self._add_pedigree(self._room // 2)
        self._lists = self._member_lists()
        self._take(self._lists, at_any_price=True)
        self._add_extras(self._room // 2)
        self._add_details()

    def contents(self) -> Answer:
        """Everything, as source.js reads it."""
        return {
            "summary": {**self._summary, "runs": [], "left_out": self.left_out()},
            "genomes": answers.rows(self._infos[key] for key in sorted(self._infos)),
            "partial": len(self._infos) < self._summary["genome_count"],
            "members": self._lists,
            "answers": self._extras | self._details | self._stories,
        }

    def left_out(self) -> list[str]:
        """A sentence for each kind of thing that the run file has and the report lacks."""
        genomes, others = self._summary["genome_count"], len(self.run.runs) - 1
        generations = self._summary["generations"]
        parts = [
            ("The measures and members", self._records, generations, "generations"),
            ("Every trace", self._infos, genomes, "genomes"),
            ("The network, genes, scores and changes", self._details, genomes, "genomes"),
            ("The story", self._stories, genomes, "genomes"),
        ]
        lines = [
            f"{what} of {total - len(held):,} of the {total:,} {noun}."
            for what, held, total, noun in parts
            if len(held) < total
        ]
        if genomes > 1:
            lines.append("The figures and gene origins of every genome but the best.")
        lines += [f"The best genome's {what}." for what in self._missing_extras]
        if others:
            lines.append(f"The file's {counted(others, 'other run')}; this is run {self.run.id}.")
        if self.run.status == "running":
            lines.append("Whatever the run did after this report was written.")
        return lines

    def _take(self, answer: object, at_any_price: bool = False) -> bool:
        """Make room for an answer if there is any. Packed with the rest, it only gets smaller."""
        size = _size(answer)
        if size > self._room and not at_any_price:
            return False
        self._room -= size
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
        """Every key, some more than once: the best and its line first, the rank and file last."""
        run, best = self.run, self.run.best_key
        milestones = answers.main_line(run, best).milestones()
        yield from milestones[: answers.STORY_STEPS]
        for steps in range(1, _NEAR_STEPS + 1):
            yield from sorted(run.ancestors(best, steps, most=MAX_DETAILS // 4))
            yield from sorted(run.descendants(best, steps, most=MAX_DETAILS // 8))
        lists = list(reversed(self._members.values()))
        yield from (keys[0] for keys in lists)
        yield from milestones
        yield from sorted(run.ancestors(best, most=MAX_GENOMES // 2), reverse=True)
        for rank in itertools.zip_longest(*lists):
            yield from (key for key in rank if key is not None)

    def _add_pedigree(self, reserve: int) -> None:
        for keys in _batches(itertools.islice(_distinct(self._by_interest()), MAX_GENOMES)):
            infos = self.run.infos(keys)
            self._take(answers.rows(infos.values()), at_any_price=True)
            self._infos |= infos
            if self._room < reserve:
                return

    def _member_lists(self) -> dict[int, Answer]:
        history = functools.cache(self.run.fitnesses)
        lists = {}
        for generation, keys in self._members.items():
            held = [key for key in keys if key in self._infos]
            then = answers.fitnesses_then(map(self._infos.__getitem__, held), generation, history)
            lists[generation] = {"keys": held, "total": len(keys), "then": then}
        return lists

    def _add_extras(self, reserve: int) -> None:
        run, best = self.run, self.run.info(self.run.best_key)
        offered = {
            "network": True,
            "genes": run.setup.kind == "k2",
            "changes": bool(best.parents),
            "lineage": True,
            "origins": True,
        }
        for kind in progress([kind for kind in offered if offered[kind]], "Drawing figures"):
            name = "gene origins" if kind == "origins" else f"{kind} figure"
            try:
                extra = (
                    details.origins(run, best.key)
                    if kind == "origins"
                    else details.figure(run, kind, best.key)
                )
            except (DrawError, LimitError) as error:
                self._missing_extras.append(f"{name}: {str(error).rstrip('.')}")
                continue
            if _size(extra) <= self._room - reserve and self._take(extra):
                self._extras[f"{kind}/{best.key}"] = extra
            else:
                self._missing_extras.append(f"{name}, which is too large")

    def _add_details(self) -> None:
        inspector = details.Inspector(self.run)
        connections = steps = 0
        for info in progress(list(self._infos.values())[:MAX_DETAILS], "Reading genomes"):
            detail = inspector.detail(info.key)
            if not self._take(detail):
                return
            self._details[f"detail/{info.key}"] = detail
            if steps < _MAX_STORY_STEPS:
                story = answers.story(self.run, info.key, inspector.describe)
                steps += story["length"]
                self._add_story(info.key, story)
            connections += 50 * info.weights + _connections(detail)
            if connections > _MAX_CONNECTIONS:
                return

    def _add_story(self, key: int, story: Answer) -> None:
        keys = [row[0] for row in story.pop("genomes")]
        if all(step in self._infos for step in keys) and self._take(story):
            self._stories[f"story/{key}"] = story


def _connections(detail: Answer) -> int:
    sketch = detail["network"]
    return _MAX_CONNECTIONS // 100 if sketch is None else int(sketch["counts"]["connections"])


def _size(answer: object) -> int:
    return len(zlib.compress(to_json(answer)))


def _distinct(keys: Iterable[int]) -> Iterator[int]:
    seen: set[int] = set()
    for key in keys:
        if key not in seen:
            seen.add(key)
            yield key


def _batches(keys: Iterator[int]) -> Iterator[list[int]]:
    return iter(lambda: list(itertools.islice(keys, _BATCH)), [])
