"""Colours that stay apart for colour-blind readers and on both themes (after Okabe and Ito). Each has a shape too."""

from typing import NamedTuple


class Style(NamedTuple):
    colour: str
    symbol: str


QUADRANT_STYLES = {
    "extraction": Style("#2b83c9", "circle"),
    "abstraction": Style("#009e73", "diamond"),
    "misinterpretation": Style("#c765a8", "square"),
    "hallucination": Style("#dd6b12", "triangle-up"),
}
# Other hues than the quadrants', which keep their meaning everywhere.
GROUP_STYLES = (
    Style("#7b68d9", "circle"),
    Style("#c9a000", "square"),
    Style("#35b3d1", "diamond"),
    Style("#d1495b", "triangle-up"),
    Style("#7fa33b", "cross"),
    Style("#a0704a", "triangle-down"),
    Style("#5c7c99", "x"),
    Style("#ef8fae", "star"),
)
NEUTRAL = Style("#8b929c", "circle")


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(map(str, bytes.fromhex(colour[1:])))}, {opacity})"


def css_variables() -> str:
    return ":root {" + "".join(f"--{name}: {style.colour};" for name, style in QUADRANT_STYLES.items()) + "}"
