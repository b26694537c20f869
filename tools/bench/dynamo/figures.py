"""Figures with their spread, and the Markdown tables that show them."""

import statistics
from collections.abc import Container, Iterable, Sequence

GROWLER = "Growler"


def rounded(value: float) -> str:
    """To three significant digits."""
    short = float(f"{value:.3g}")
    return f"{short:,.0f}" if abs(short) >= 100 else f"{short:g}"


def middle(values: Iterable[float]) -> str:
    return rounded(statistics.median(values))


def spread(values: Sequence[float], unit: str = "") -> str:
    """The median, then the least and the greatest."""
    return f"{middle(values)}{unit} ({rounded(min(values))} to {rounded(max(values))})"


def ratios(ours: Iterable[float], theirs: Iterable[float]) -> list[float]:
    """Round by round, since the machine's speed drifts."""
    return [one / other for one, other in zip(ours, theirs, strict=True)]


def why_absent(row: Container[str], name: str) -> str:
    return "not offered" if name in row else "failed"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(header), "|")
    print("|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(row), "|")
    print(flush=True)


def print_comparison(
    title: str, names: list[str], figures: dict[str, dict[str, list[float]]]
) -> None:
    """A figure for each server, and for each peer Growler's figure over its own."""

    def cells(row: dict[str, list[float]], name: str) -> list[str]:
        own = middle(row[name]) if row.get(name) else why_absent(row, name)
        if name == GROWLER:
            return [own]
        compared = row.get(name) and GROWLER in row
        return [own, spread(ratios(row[GROWLER], row[name]), "x") if compared else ""]

    header = [title, GROWLER, *(cell for name in names[1:] for cell in (name, "Growler over it"))]
    rows = [[work, *(c for n in names for c in cells(row, n))] for work, row in figures.items()]
    print_table(header, rows)
