"""What all of a run's evaluations say about how good its genomes truly are."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence

from neat_k2.history.file_errors import decoding
from neat_k2.history.pedigree import Pedigree
from neat_k2.history.reader import stored_fitness
from neat_k2.history.schema import unpack_numbers
from neat_k2.measures.estimate import Estimate, estimate, noise_of
from neat_k2.measures.fitness import merit

# An estimate is weighed against those of up to this many genomes that were born about as early.
PEERS, FEWEST_PEERS = 30, 8
_HUGE = 1e100  # fitnesses past this are left out, since sums of their squares could overflow


class Evidence(Pedigree):
    """A run's evaluations, and the estimates that follow from them."""

    @property
    def noise(self) -> float | None:
        """The standard deviation of an evaluation; None if no genome was evaluated twice."""
        return self._once("noise", lambda: noise_of(self._repeated().values()))

    @property
    def champion_key(self) -> int:
        """The key of the genome with the best fitness that the evidence supports."""
        return self._champion()[0]

    def evaluations(self, key: int) -> list[tuple[int, float]]:
        """Every (generation, fitness) that a genome got, in order, re-tests included."""
        return self._evaluations([key])[key]

    def estimate(self, key: int) -> Estimate:
        """The fitness that a genome can be expected to get on a fresh evaluation."""
        return self.estimates([key])[key]

    def estimates(self, keys: Iterable[int]) -> dict[int, Estimate]:
        """`estimate` for many genomes at once, by key, in the order given."""
        noise, estimates = self.noise, {}
        for key, evaluations in self._evaluations(keys).items():
            sample = [fitness for _, fitness in evaluations]
            estimates[key] = self._tested(key) if noise and sample[1:] else estimate(sample, noise)
        if estimates and self.champion_key in estimates:
            estimates[self.champion_key] = self._champion()[1]
        return estimates

    def _champion(self) -> tuple[int, Estimate]:
        return self._once("champion", lambda: self._recorded_champion() or self._most_assured())

    def _recorded_champion(self) -> tuple[int, Estimate] | None:
        """The one that `neat_k2.Population` named in the last round."""
        columns, last = "key, fitness, standard_error, evaluations", self._links[0][1]
        for key, fitness, *spread in self._select(columns, "champions", "step = ?", last):
            return key, Estimate(stored_fitness(fitness), *spread)
        return None

    def _most_assured(self) -> tuple[int, Estimate]:
        best, fitness = self._best()
        samples, noise = self._repeated(), self.noise
        if not noise:
            return best, Estimate(fitness, noise, len(samples.get(best, [fitness])))
        sign = self.setup.sign
        estimates = {key: self._tested(key) for key in samples}
        key = max(estimates, key=lambda key: merit(estimates[key].assured(sign), sign))
        assured = estimates[key]
        # The genome that ended a run was never evaluated again. It still wins if it leads by more
        # than chance can explain: the luckiest of n draws is about sqrt(2 ln n) deviations high.
        luck = noise * (1 + math.sqrt(2 * math.log(self.genome_count)))
        if best not in samples and sign * (fitness - assured.fitness) > luck:
            return best, Estimate(fitness, noise, 1)
        return key, assured

    def _tested(self, key: int) -> Estimate:
        """The estimate for a genome that was evaluated more than once, in a run with luck."""
        samples = self._repeated()
        places = self._once("places", lambda: {key: place for place, key in enumerate(samples)})
        seconds = self._once("seconds", lambda: [sample[1] for sample in samples.values()])
        first = max(0, min(places[key] - PEERS // 2, len(seconds) - PEERS))
        # Leave out the first evaluation: the genome was kept because that one was high.
        own = estimate(samples[key][1:], self.noise)
        return _among_peers(own, seconds[first : first + PEERS], self.noise or 0.0)

    def _repeated(self) -> dict[int, list[float]]:
        """The fitnesses of each genome that was evaluated more than once, oldest genome first."""

        def read() -> dict[int, list[float]]:
            rows = self._select("t.key", "survivals") + self._select("t.key", "retests")
            evaluations = self._evaluations(sorted(self.known(key for (key,) in rows)))
            return {key: [fitness for _, fitness in each] for key, each in evaluations.items()}

        return self._once("repeated", read)

    def _evaluations(self, keys: Iterable[int]) -> dict[int, list[tuple[int, float]]]:
        columns = "step, generation, fitness"
        rows = {key: [row] for key, row in self._genomes(columns, keys).items()}
        for key, *row in self._by_key(f"t.key, {columns}", "survivals", rows):
            rows[key].append(tuple(row))
        with decoding(self.path):
            for key, *when, blob in self._by_key(
                "t.key, step, generation, fitnesses", "retests", rows
            ):
                rows[key] += [(*when, fitness) for fitness in unpack_numbers(blob)]
        for each in rows.values():
            each.sort(key=lambda row: row[0])  # a round's re-tests stay after its evaluation
        return {key: [(g, stored_fitness(f)) for _, g, f in each] for key, each in rows.items()}


def _among_peers(own: Estimate, peers: Sequence[float], noise: float) -> Estimate:
    """Pull an estimate towards the mean of `peers`, the second fitnesses of genomes of its time.

    An elite is evaluated again only while it stays lucky, so the best averages are too high. This
    is empirical Bayes: the less the peers differ beyond luck, the more their mean counts.
    """
    peers = [fitness for fitness in peers if abs(fitness) < _HUGE]
    if len(peers) < FEWEST_PEERS or not own.standard_error or not abs(own.fitness) < _HUGE:
        return own
    mean = statistics.fmean(peers)
    variance = math.fsum((fitness - mean) ** 2 for fitness in peers) / (len(peers) - 1)
    # A smaller spread than this could not be told from none with so few peers.
    spread = max(variance - noise * noise, variance * math.sqrt(2 / len(peers)))
    error = own.standard_error * own.standard_error
    weight = spread / (spread + error or 1)
    unsure = weight * error + (1 - weight) ** 2 * variance / len(peers)
    return Estimate(mean + weight * (own.fitness - mean), math.sqrt(unsure), own.evaluations)
