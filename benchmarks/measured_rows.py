"""The rows that time or weigh something. Each names a function `(quick) -> list[dict]`."""

from typing import NamedTuple


class MeasuredRow(NamedTuple):
    title: str
    source: str


MEASURED_ROWS = {
    "false-winners": MeasuredRow("Stopping on luck", "benchmarks.suite.false_winners:measure"),
    "plain-python": MeasuredRow("Time through `neat.nn`", "benchmarks.suite.plain_python:measure"),
    "generation": MeasuredRow("A whole generation", "benchmarks.generation:measure"),
    "activate": MeasuredRow("Activating a stock genome", "benchmarks.activation:measure"),
    "substrate": MeasuredRow("Large substrates", "benchmarks.large_substrates:measure"),
    "convolution": MeasuredRow("Feature maps", "benchmarks.convolution:measure"),
    "paths": MeasuredRow("Each way to evaluate a population", "benchmarks.user_paths:measure"),
    "export": MeasuredRow("Exported networks", "benchmarks.exports:measure"),
    "overhead": MeasuredRow("The reporter and the record", "benchmarks.overhead:measure"),
    "footprint": MeasuredRow("Start-up and memory", "benchmarks.footprint:measure"),
    "bloat": MeasuredRow("Size over 1,000 generations", "benchmarks.bloat:measure"),
    "history": MeasuredRow("A run file of a million genomes", "benchmarks.history:measure"),
    "explorer": MeasuredRow("The explorer on a million genomes", "benchmarks.explorer:measure"),
    "diagnosis": MeasuredRow("Naming planted causes", "benchmarks.diagnosis.scorecard:measure"),
    "simplify": MeasuredRow("Simplifying a winner", "benchmarks.simplifying:measure"),
}
