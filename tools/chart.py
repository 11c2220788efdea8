#!/usr/bin/env python3
"""Draws the first three figures of the first table of docs/figures.md as bars, into docs/figures.svg."""

from html import escape
from itertools import dropwhile, takewhile

from common import ROOT

LABELS, PANEL, GAP, ROW, TOP = 150, 170, 50, 22, 34
COLOURS = ("#c2571a", "#2f6f9f", "#4a8a4f")


def first_table(page: str) -> list[list[str]]:
    lines = takewhile(lambda line: line.startswith("|"), dropwhile(lambda line: not line.startswith("|"), page.splitlines()))
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines if "---" not in line]


def chart(head: list[str], rows: list[list[str]]) -> str:
    width, height = LABELS + len(COLOURS) * (PANEL + GAP), TOP + ROW * (len(rows) + 1)
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    parts += [f'<text x="8" y="{TOP + ROW * index + 13}">{escape(row[0])}</text>' for index, row in enumerate(rows)]
    for column, colour in enumerate(COLOURS, 1):
        left = LABELS + (column - 1) * (PANEL + GAP)
        parts.append(f'<text x="{left}" y="20" font-weight="bold">{escape(head[column])}</text>')
        parts.append(f'<path d="M{left + PANEL} {TOP - 4}V{height - ROW}" stroke="#999" stroke-dasharray="3"/>')
        parts.append(f'<text x="{left + PANEL}" y="{height - 8}" text-anchor="middle" fill="#666">solar</text>')
        for index, row in enumerate(rows):
            if row[column]:
                length, top = round(PANEL * float(row[column])), TOP + ROW * index
                parts.append(f'<rect x="{left}" y="{top}" width="{length}" height="17" fill="{colour}"/>')
                parts.append(f'<text x="{left + PANEL + 5}" y="{top + 13}">{row[column]}</text>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    titles, *figures = first_table((ROOT / "docs/figures.md").read_text())
    (ROOT / "docs/figures.svg").write_text(chart(titles, figures))
