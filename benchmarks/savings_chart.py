"""The README's chart. It has its own background, so it reads on any page."""

from typing import NamedTuple

WIDTH, LEFT, LONGEST, TOP, ROW = 720, 250, 350, 76, 32
STYLE = """
text { font: 14px -apple-system, "Segoe UI", "Noto Sans", Helvetica, Arial, sans-serif;
  fill: #1f2328 }
.card { fill: #fff; stroke: #d1d9e0 } .peer { fill: #a5aeb8 } .gate { fill: #0969da }
.title { font-size: 17px } .strong { font-weight: 600 } .soft { fill: #59636e; font-size: 12px }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .soft { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .peer { fill: #59636e } .gate { fill: #4493f8 }
}
"""


class Bar(NamedTuple):
    label: str
    items: float
    ratings: float
    is_gate: bool


def chart(bars: list[Bar]) -> str:
    height, most = TOP + ROW * len(bars) + 36, max(bar.ratings for bar in bars)
    summary = "; ".join(f"{bar.label}: {bar.ratings:.0f}" for bar in bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>Human ratings per verdict. {summary}.</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="6"/>',
        '<text class="title strong" x="20" y="32">Human ratings per verdict</text>',
        '<text class="soft" x="20" y="53">Floor 85%. Each is sized to pass a release at 92.5% '
        "nine times in ten. Fewer is better.</text>",
    ]
    for row, bar in enumerate(bars):
        y, length = TOP + ROW * row, LONGEST * bar.ratings / most
        kind, weight = ("gate", "strong") if bar.is_gate else ("peer", "")
        lines += [
            f'<text class="{weight}" x="20" y="{y + 15}">{bar.label}</text>',
            f'<rect class="{kind}" x="{LEFT}" y="{y}" width="{length:.1f}" height="20" rx="2"/>',
            f'<text x="{LEFT + length + 8:.1f}" y="{y + 15}"><tspan class="strong">'
            f'{bar.ratings:.0f}</tspan><tspan class="soft" dx="6">{bar.items:.0f} items</tspan>'
            "</text>",
        ]
    lines.append(
        f'<text class="soft" x="20" y="{height - 18}">Mean over three sets of real ratings and '
        "five true rates. Random slice only, with a look after every item.</text>"
    )
    return "\n".join([*lines, "</svg>\n"])
