"""Colours that stay apart for colour-blind readers and on both themes (after Okabe and Ito). Each has a shape too."""

from collections.abc import Collection, Iterable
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
    Style("#1f7a6d", "circle"),
    Style("#b03fb0", "square"),
    Style("#f08a5d", "diamond"),
    Style("#3557d4", "triangle-up"),
)
NEUTRAL = Style("#8b929c", "circle")


def group_styles(names: Iterable[str], chosen: Collection[str | None] = ()) -> dict[str, Style]:
    """A style for each name, in the store's order, so that a filter changes none. When the colours run out they come
    round again with other shapes, and one of the `chosen` that would share another's takes a colour that is free."""
    colours = [style.colour for style in GROUP_STYLES]
    symbols = list(dict.fromkeys(style.symbol for style in GROUP_STYLES))
    styles = {
        name: Style(colours[i % len(colours)], symbols[(i + i // len(colours)) % len(symbols)])
        for i, name in enumerate(names)
    }
    own = {name: style for name, style in styles.items() if name in chosen}
    free = [colour for colour in colours if all(style.colour != colour for style in own.values())]
    taken = set()
    for name, style in own.items():
        if style.colour in taken and free:
            styles[name] = style._replace(colour=free.pop(0))
        taken.add(style.colour)
    return styles


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(map(str, bytes.fromhex(colour[1:])))}, {opacity})"


def css_variables() -> str:
    return ":root {" + "".join(f"--{name}: {style.colour};" for name, style in QUADRANT_STYLES.items()) + "}"
