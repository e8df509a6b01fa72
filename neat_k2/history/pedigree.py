"""Who descends from whom."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from neat_k2.errors import RunFileError
from neat_k2.history.file_errors import decoding
from neat_k2.history.reader import Reader
from neat_k2.history.schema import unpack_keys, unpack_shares


class Pedigree(Reader):
    """A run's family tree. No query here decodes any genes."""

    def parents(self, key: int) -> tuple[int, ...]:
        """A genome's distinct parents; none for a founder."""
        return tuple(self.shares(key))

    def shares(self, key: int) -> dict[int, float]:
        """Each parent's part in a genome; they add up to 1."""
        with decoding(self.path):
            return unpack_shares(self._genomes("parents", [key])[key][0])

    def children(self, key: int) -> tuple[int, ...]:
        """A genome's children, in order of key."""
        return tuple(sorted(self.descendants(key, 1)))

    def ancestors(
        self, key: int, generations: int | None = None, *, most: int | None = None
    ) -> set[int]:
        """The parents, their parents and so on: all of them, or up to `generations` back.

        `most` stops the search at that many, the nearest first.
        """
        return self._relatives(key, generations, self._parents_of, most)

    def descendants(
        self, key: int, generations: int | None = None, *, most: int | None = None
    ) -> set[int]:
        """The children, their children and so on: all of them, or up to `generations` on."""
        return self._relatives(key, generations, self._children_of, most)

    def main_line(self, key: int) -> list[int]:
        """From a founder to `key`, always through the parent with the greatest share."""
        line: dict[int, None] = {}
        while key not in line:  # a founder stands in for its own parent
            line[key] = None
            (key,) = self._genomes("coalesce(main_parent, t.key)", [key])[key]
        return list(reversed(line))

    def common_ancestors(self, a: int, b: int) -> set[int]:
        """The genomes from which both descend."""
        return self.ancestors(a) & self.ancestors(b)

    def latest_common_ancestor(self, a: int, b: int) -> int | None:
        """The youngest genome that is, or is an ancestor of, both; None if they are unrelated."""
        rounds = self._genomes("step", (self.ancestors(a) | {a}) & (self.ancestors(b) | {b}))
        return max(rounds, key=lambda key: (rounds[key], key), default=None)

    def _relatives(
        self,
        key: int,
        generations: int | None,
        nearest: Callable[[Iterable[int]], set[int]],
        most: int | None,
    ) -> set[int]:
        if generations is not None and generations < 0:
            raise RunFileError(f"generations must be 0 or more, or None; got {generations}.")
        frontier = set(self._genomes("step", [key]))
        found: set[int] = set()
        depth = 0
        with decoding(self.path):
            while frontier and (generations is None or depth < generations):
                frontier = nearest(frontier) - found
                if most is not None and len(found) + len(frontier) >= most:
                    return found.union(sorted(frontier)[: most - len(found)])
                found |= frontier
                depth += 1
        return found

    def _parents_of(self, keys: Iterable[int]) -> set[int]:
        rows = self._by_key("parents", "genomes", keys)
        return {parent for (blob,) in rows for parent in unpack_shares(blob)}

    def _children_of(self, keys: Iterable[int]) -> set[int]:
        rows = self._by_key("children", "broods", keys)
        return set(unpack_keys(b"".join(blob for (blob,) in rows)))
