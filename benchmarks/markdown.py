"""The pieces of Markdown that the tables share."""

from collections.abc import Iterable, Sequence

VERDICTS = {True: "met", False: "**missed**", None: ""}
NOT_RUN = "Not measured yet."


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    if not (lines := list(lines)):
        return NOT_RUN
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"
