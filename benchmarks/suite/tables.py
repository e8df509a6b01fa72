"""The suite's tables, for docs/benchmarks.md."""

from __future__ import annotations

import dataclasses
import statistics
from collections.abc import Callable, Collection, Iterable

import numpy as np

from benchmarks.markdown import NOT_RUN, VERDICTS, number, table
from benchmarks.suite import text
from benchmarks.suite.comparison import SLOW, Bar, bar_of, overall
from benchmarks.suite.records import Record, Records
from benchmarks.suite.rows import GYMNASIUM, HELD_OUT, TASKS, TUNING, Row, rows_of
from benchmarks.suite.searches import ABLATIONS, OURS, PEERS, SEARCHES, WAYS_TO_USE

PARTS = {"Tuning": TUNING, "Held out": HELD_OUT, "All": TUNING | HELD_OUT}
STOCK = ("neat", "neat-0.92")


def blocks(records: Records) -> dict[str, str]:
    """The text for each of the page's markers."""
    return {
        "suite-summary": _summary(records),
        "suite-targets": _targets(records),
        "suite-losses": _losses(records),
        "suite-held-out": _rows(records, HELD_OUT),
        "suite-tuning": _rows(records, TUNING),
        "suite-ablations": _ablations(records),
        "suite-peers": _peers(records),
        "suite-gymnasium": _gymnasium(records),
    }


def _rows_in(tasks: Iterable[str]) -> list[Row]:
    return [row for task in tasks for row in rows_of(task)]


def _ours(records: Records, row: Row, search: str = "k2") -> Record | None:
    return records.get(row.entrant(search), [None])[0]


def _pairs(
    records: Records, rows: Iterable[Row], search: str = "k2", peers: Collection[str] = PEERS
) -> list[tuple[Bar, Record]]:
    """The bar and our record on each row that has both."""
    pairs = [(bar_of(row, records, peers), _ours(records, row, search)) for row in rows]
    return [(bar, ours) for bar, ours in pairs if bar and ours]


def _mean_lead(records: Records, tasks: Iterable[str], search: str, peers: Collection[str]) -> str:
    rows = _rows_in(tasks)
    if not (pairs := _pairs(records, rows, search, peers)):
        return ""
    return f"{overall(pairs)[0]:.2f}×" + f" (only {len(pairs)} rows)" * (len(pairs) < len(rows))


def _summary(records: Records) -> str:
    lines = []
    for search in WAYS_TO_USE:
        if pairs := _pairs(records, _rows_in(PARTS["All"]), search):
            leads = [_mean_lead(records, tasks, search, PEERS) for tasks in PARTS.values()]
            over_stock = _mean_lead(records, PARTS["All"], search, STOCK)
            never = f"{overall(pairs)[2]} of {len(pairs)}"
            seeds = _span(len(ours.seeds) for _, ours in pairs)
            lines.append([OURS[search].title, *leads, over_stock, never, seeds])
    header = ["", *PARTS, "All, over neat-python alone", "Rows never at the goal", "Seeds"]
    return table(header, lines)


def _ablations(records: Records) -> str:
    rows = _rows_in(TUNING)
    parts = {name: pairs for name in ABLATIONS if (pairs := _pairs(records, rows, name))}
    if not parts:
        return NOT_RUN
    seeds = min(len(ours.seeds) for pairs in parts.values() for _, ours in pairs)
    lines = []
    for name, pairs in ({"k2": _pairs(records, rows)} | parts).items():
        alike = [
            (bar, dataclasses.replace(ours, scores=ours.scores[:seeds])) for bar, ours in pairs
        ]
        lead, _, never = overall(alike)
        gain = np.mean([_gain(bar, ours) for bar, ours in alike])
        title = "Nothing" if name == "k2" else ABLATIONS[name].title
        lines.append([title, f"{lead:.2f}×", f"{gain:.0%}", f"{never} of {len(alike)}", str(seeds)])
    return table(["Left out", "Lead", "Mean gain", "Rows never at the goal", "Seeds"], lines)


def _gain(bar: Bar, ours: Record) -> float:
    """The mean over all runs and checkpoints of the way from a network of zeros to the goal."""
    return float(np.clip((ours.table - ours.idle) / (bar.goal - ours.idle), 0, 2).mean())


def _span(counts: Iterable[int]) -> str:
    least, *_, most = sorted([*counts] * 2)
    return str(least) if least == most else f"{least} to {most}"


def _targets(records: Records) -> str:
    lines = []

    def add(target: str, figure: str, met: bool | None) -> None:
        lines.append([target, figure, VERDICTS[None if met is None else bool(met)]])

    for part, name in (("All", "all rows"), ("Held out", "the held-out rows")):
        if pairs := _pairs(records, _rows_in(PARTS[part])):
            lead = overall(pairs)[0]
            add(f"A lead of 2× over {name}", f"{lead:.2f}×", lead >= 2)
    if pairs := _pairs(records, _rows_in(PARTS["All"])):
        slow = overall(pairs)[1]
        add(f"No row needs over {SLOW} times the peer's", f"{slow} of {len(pairs)} do", not slow)
    small = [row for row in _rows_in(PARTS["All"]) if row.population == 30]
    if pairs := _pairs(records, small, peers=STOCK):
        behind = sum(bar.lead(ours) < 1 for bar, ours in pairs)
        add("No row behind neat-python at population 30", f"{behind} of {len(pairs)}", not behind)
    if wine := _ours(records, Row("raw-wine", 150)):
        error = 1 - np.median(wine.finals)
        add("Raw wine at population 150: at most 8% error", f"{error:.1%}", error <= 0.08)
    if lander := _ours(records, Row("lunar-lander", 150)):
        landed, runs = sum(lander.finals >= 200), len(lander.seeds)
        figure = f"{landed} of {runs}, after {lander.checkpoints[-1]:,}"
        met = runs >= 5 and landed >= 0.8 * runs
        add("LunarLander: 200 in 4 of 5 seeds, within 15,000 evaluations", figure, met)
    if hopper := _ours(records, Row("hopper", 150)):
        median = np.median(hopper.finals)
        figure = f"{number(median)}, after {hopper.checkpoints[-1]:,}; seeds: {len(hopper.seeds)}"
        met = median >= 2500 if len(hopper.seeds) >= 5 else None  # fewer decide nothing
        add("Hopper: a median of 2,500, within 9,000 evaluations", figure, met)
    return table(["Target", "Figure", ""], lines)


def _losses(records: Records) -> str:
    if not (pairs := _pairs(records, _rows_in(TASKS))):
        return NOT_RUN
    losses = [
        f"{TASKS[ours.entrant.task].title} at {ours.entrant.population} ({bar.lead(ours):.2f}×)"
        for bar, ours in sorted(pairs, key=lambda pair: pair[0].lead(pair[1]))
        if bar.lead(ours) < 1
    ]
    count = f"A peer reaches the goal sooner on {len(losses)} of {len(pairs)} rows"
    return f"{count}: {'; '.join(losses)}." if losses else f"{count}."


def _rows(records: Records, tasks: Iterable[str]) -> str:
    lines = []
    for row in _rows_in(tasks):
        if bar := bar_of(row, records):
            lines.append([TASKS[row.task].title, str(row.population), *_cells(records, row, bar)])
    header = ["Task", "Population", "Lead", "Evaluations to the goal", "Quickest peer"]
    header += ["K2's final score", "Best peer's", "Weights", "Seconds", "Seeds"]
    return table(header, lines)


def _cells(records: Records, row: Row, bar: Bar) -> list[str]:
    ours = _ours(records, row)

    def both(figure: Callable[[Record], str]) -> str:
        return f"{figure(ours) if ours else '–'} / {figure(bar.quickest)}"

    other = "" if bar.best is bar.quickest else f", by {bar.best.title}"
    return [
        f"**{bar.lead(ours):.2f}×**" if ours else "",
        both(lambda record: text.needed(record, bar)),
        bar.quickest.title,
        text.final(ours) if ours else "",
        text.final(bar.best) + other,
        both(lambda record: f"{statistics.median(record.weights):.0f}"),
        both(lambda record: f"{statistics.median(record.seconds):.1f}"),
        both(lambda record: str(len(record.seeds))),
    ]


def _better(rules: list[Record]) -> Record:
    return max(rules, key=lambda record: np.median(record.finals))


def _peers(records: Records) -> str:
    def columns(task: str) -> dict:
        entrants = [entrant for row in rows_of(task) for entrant in row.peers]
        return dict.fromkeys(sorted(entrants, key=lambda e: list(PEERS).index(e.search)))

    def cell(rules: list[Record] | None) -> str:
        if not rules:
            return ""
        record = _better(rules)
        stopped = f", {record.abandoned} stopped" if record.abandoned else ""
        return f"{number(np.median(record.finals))} ({len(record.seeds)}{stopped})"

    header = [
        PEERS[entrant.search].title + f" at {entrant.population}" * bool(entrant.population)
        for entrant in columns(next(iter(TUNING)))
    ]
    idle = {entrant.task: rules[0].idle for entrant, rules in records.items()}
    lines = [
        [TASKS[task].title, number(idle[task]), *cells]
        for task in PARTS["All"]
        if any(cells := [cell(records.get(entrant)) for entrant in columns(task)])
    ]
    return table(["Task", "A network of zeros", *header], lines)


def _gymnasium(records: Records) -> str:
    lines = []
    for row in _rows_in(GYMNASIUM):
        bar = bar_of(row, records)
        for search in SEARCHES:
            if rules := records.get(row.entrant(search)):
                record = _better(rules)
                budget, seeds = record.checkpoints[-1], len(record.seeds)
                shortened = budget < TASKS[row.task].checkpoints[-1] or seeds < 5
                lines.append(
                    [
                        TASKS[row.task].title,
                        record.title,
                        text.final(record),
                        f"{seeds} × {budget:,}" + " (shortened)" * shortened,
                        text.needed(record, bar) if bar else "",
                        f"**{bar.lead(record):.2f}×**" if bar and search in OURS else "",
                    ]
                )
        if missing := [PEERS[peer.search].title for peer in row.peers if peer not in records]:
            names = "; ".join(missing) if bar else "The peers"
            lines.append([TASKS[row.task].title, names, NOT_RUN, "", "", ""])
    return table(["Task", "", "Final score", "Seeds × evaluations", "To the goal", "Lead"], lines)
