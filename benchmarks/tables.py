"""Turn the results into Markdown, between the markers of docs/benchmarks.md."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.contestants import CONTESTANTS
from benchmarks.markdown import NOT_RUN, VERDICTS, number, table
from benchmarks.measured_rows import MEASURED_ROWS
from benchmarks.results import Results
from benchmarks.search_rows import SEARCH_ROWS
from benchmarks.standing import TO_SOLUTION, Standing
from benchmarks.suite import records
from benchmarks.suite import tables as suite_tables

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
MARKED = re.compile(r"(<!-- begin (\S+) -->\n).*?(<!-- end \2 -->)", re.DOTALL)


def rewrite(page: Path, results: Results) -> None:
    """Replace what lies between each `<!-- begin NAME -->` and `<!-- end NAME -->`."""
    blocks = {
        **suite_tables.blocks(records.load(records.FOLDER)),
        "search": _search_sections(results, held_out=False),
        "held-out": _search_sections(results, held_out=True),
        "software": _software(results),
        **{row: _measured_section(results, row) for row in MEASURED_ROWS},
    }
    text = MARKED.sub(lambda m: f"{m[1]}{blocks[m[2]]}\n{m[3]}", page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def measured_table(lines: Sequence[Mapping[str, Any]]) -> str:
    """A column for each key that the lines use, with `met` last and in words."""
    keys = list(dict.fromkeys(key for line in lines for key in line))
    keys.sort(key=lambda key: (key == "met", key == "target"))
    header = ["" if key == "met" else re.sub("^(?!neat).", _upper, key) for key in keys]
    return table(header, [[_cell(key, line.get(key)) for key in keys] for line in lines])


def _upper(letter: re.Match[str]) -> str:
    return letter[0].upper()


def _cell(key: str, value: Any) -> str:
    if key == "met":
        return VERDICTS[value]
    if isinstance(value, float):
        return number(value)
    return "" if value is None else str(value)


def _measured_section(results: Results, row: str) -> str:
    entry = results["measured"].get(row)
    return f"{_command(row)}\n\n{measured_table(entry['lines']) if entry else NOT_RUN}"


def _standings(results: Results, row: str) -> dict[str, Standing]:
    entries = results["search"].get(row, {})
    return {
        name: Standing(SEARCH_ROWS[row], **entries[name]) for name in CONTESTANTS if name in entries
    }


def _search_sections(results: Results, held_out: bool) -> str:
    rows = [name for name, row in SEARCH_ROWS.items() if row.held_out == held_out]
    return "\n\n".join(_search_section(name, _standings(results, name)) for name in rows)


def _search_section(name: str, standings: Mapping[str, Standing]) -> str:
    row, k2 = SEARCH_ROWS[name], standings.get("k2")
    facts = [_command(name)]
    if row.target:
        stock = [standings[who] for who in ("neat", "neat-0.92") if who in standings]
        peer = min(stock, key=lambda standing: standing.quantile(0.5), default=None)
        verdict = VERDICTS[k2 and k2.meets_target(peer)]
        facts.append(f"Target: {row.target.text}{f'; {verdict}' if verdict else ''}.")
    lines = [
        [
            CONTESTANTS[who].title,
            f"{standing.text()} ({standing.text(0.25)} to {standing.text(0.75)})",
            str(standing.solved) if standing.solved or row.figure in TO_SOLUTION else "",
            _budget(standing),
            k2.advantage(standing) if k2 and not who.startswith("k2") else "",
            standing.others(),
        ]
        for who, standing in standings.items()
    ]
    header = ["", row.figure.capitalize(), "Solved", "Seeds × generations", "K2's lead", "Also"]
    return f"### {row.title}\n\n{' '.join([*facts, row.note]).strip()}\n\n{table(header, lines)}"


def _budget(standing: Standing) -> str:
    budget, seeds, first = standing.row.budget, standing.seeds, standing.first_seed
    shortened = standing.generations < budget.generations or seeds < budget.seeds
    remarks = " (shortened)" * shortened + f" (from seed {first})" * bool(first)
    return f"{seeds} × {standing.generations}{remarks}"


def _software(results: Results) -> str:
    return f"Software: {'; '.join(results['software'])}."


def _command(row: str) -> str:
    return f"`python -m benchmarks {row}`."
