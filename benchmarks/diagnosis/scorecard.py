"""How often the verdict names each planted cause, and what following its advice does."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

from benchmarks.diagnosis.case import KINDS, Case, Result, run
from benchmarks.diagnosis.faults import FAULTS, Fault
from benchmarks.timing import Line
from neat_k2.measures.diagnosis import verdict

# The rules were set on eight of the suite's tuning tasks, and never on these.
TASKS = ("runner", "arm", "raw-tumours")
SEEDS, HEALTHY_SEEDS, GENERATIONS = 2, 4, 50


def measure(quick: bool) -> list[Line]:
    tasks, generations = (TASKS[-1:], 2) if quick else (TASKS, GENERATIONS)

    def cases(kinds: Iterable[str], seeds: int) -> list[Case]:
        # A fault's strength may go by the seed, so each run has its own.
        runs = list(enumerate(tasks * (1 if quick else seeds)))
        return [Case(task, kind, seed, generations) for kind in kinds for seed, task in runs]

    lines = [_planted(name, fault, cases(fault.kinds, SEEDS)) for name, fault in FAULTS.items()]
    named, runs = (sum(line.pop(count) for line in lines) for count in ("hits", "runs"))
    total = {"planted cause": "All", "named": f"{named} of {runs}", "met": named >= 0.9 * runs}
    lines.append(dict.fromkeys(lines[0], "") | total)
    for kind in KINDS:
        lines.append(dict.fromkeys(lines[0], "") | _healthy(kind, cases([kind], HEALTHY_SEEDS)))
    return lines


def _planted(name: str, fault: Fault, cases: Sequence[Case]) -> Line:
    """The advice is followed in the runs that were given it."""
    named = [case for case in map(fault.plant, cases) if name in _causes(run(case))]
    mended = [fault.mend(case) for case in named] if fault.mend else []
    sides = [run(case) for case in named], [run(case) for case in mended]
    scores = [median([result.score for result in side] or [math.nan]) for side in sides]
    lengths = [median([len(result.records) for result in side] or [0]) for side in sides]
    sooner = f", by generation {lengths[1] - 1:g}" * (lengths[1] < lengths[0])
    return {
        "planted cause": name.capitalize(),
        "genomes": ", ".join(fault.kinds),
        "named": f"{len(named)} of {len(cases)}",
        "median score": f"{scores[0]:.3f}",
        "after the advice": f"{scores[1]:.3f}{sooner}" if mended else "none given",
        "met": (scores[1], -lengths[1]) > (scores[0], -lengths[0]) if mended else None,
        "hits": len(named),
        "runs": len(cases),
    }


def _healthy(kind: str, cases: Sequence[Case]) -> Line:
    """Half of the runs have a threshold within reach, and the others go on to the end."""
    results = [run(replace(case, threshold=1.0) if case.seed % 2 else case) for case in cases]
    false = sum(bool(_causes(result)) for result in results)
    return {
        "planted cause": "None",
        "genomes": kind,
        "named": f"a cause in {false} of {len(results)}",
        "median score": f"{median(result.score for result in results):.3f}",
        "met": false <= len(results) / 20,
    }


def _causes(result: Result) -> list[str]:
    return [finding.cause for finding in verdict(result.records, result.config).findings]
