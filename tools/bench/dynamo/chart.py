"""A bar chart, as SVG, of each server's rate on each workload."""

import statistics
from html import escape

from tools.bench.dynamo.figures import GROWLER, rounded

WIDTH, MARGIN, LEFT, LONGEST_BAR = 760, 16, 260, 400
ROW, GAP, TOP = 18, 14, 64
TITLE = "Requests a second of server CPU"
SUBTITLE = "In memory, 1 KB items, 16 connections. Each workload has its own scale."


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(rates: dict[str, dict[str, list[float]]]) -> str:
    shapes = [text(MARGIN, 26, TITLE, 'font-size="16" font-weight="bold"')]
    shapes.append(text(MARGIN, 46, SUBTITLE, 'fill="#555"'))
    y = TOP
    for work, servers in rates.items():
        medians = {name: statistics.median(each) for name, each in servers.items() if each}
        shapes.append(text(MARGIN, y + 12, work, 'font-weight="bold"'))
        for name, rate in medians.items():
            length = max(1, LONGEST_BAR * rate / max(medians.values()))
            colour = "#b4530a" if name == GROWLER else "#8a949e"
            shapes += [
                text(LEFT - 8, y + 12, name, 'text-anchor="end"'),
                f'<rect x="{LEFT}" y="{y + 1}" width="{length:.0f}" height="14" fill="{colour}"/>',
                text(LEFT + length + 6, y + 12, rounded(rate)),
            ]
            y += ROW
        y += GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" role="img"'
            ' font-family="sans-serif" font-size="12" fill="#111">',
            f"<title>{TITLE}</title>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
