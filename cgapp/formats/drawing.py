"""A network as SVG: the one drawing routine behind thumbnails, lessons, exports and the report.

Points in the plane are complex numbers.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape

import numpy as np

from cgapp.errors import InputError
from cgapp.formats.layout import FONT_SIZE, NODE_HEIGHT, Variables, all_positions, label, node_width
from cgapp.words import listing

Pair = tuple[str, str]

# Mid tones with a contrast of at least 3:1 on both white and near-black, so one picture serves both themes.
LINE, ADDED, REMOVED = "#74808f", "#12936a", "#dc5a45"
INK, SHADED, CLEAR = "#17212e", "#bccbe0", "#ffffff"
LEGEND = "Shaded nodes are discrete and clear ones continuous. A dashed arrow with a hollow head is reversible."
CHANGES_LEGEND = "A thick arrow marked + is added; a dotted one marked − is removed."

_STEPS = np.linspace(0, 1, 49)
_BENDS = np.array([0, 12, -12, 24, -24, 36, -36, 52, -52, 72, -72, 100, -100, 140, -140])
_HEAD = 11


def xml_text(text: str) -> str:
    """`text` escaped for XML, without the control characters that XML cannot hold."""
    return escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text))


def network_svg(
    data: Variables,
    arrows: Iterable[Pair],
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    reversible: Iterable[Pair] = (),
    added: Iterable[Pair] = (),
    removed: Iterable[Pair] = (),
    strengths: Mapping[Pair, float] | None = None,
    highlight: Iterable[str] = (),
    width: float | None = None,
    background: str | None = None,
    title: str | None = None,
) -> str:
    """Draw `arrows` between all variables of `data`, legibly on light and dark pages.

    Reversible arrows are dashed with a hollow head, added ones thick and marked +, removed ones (which need not be in
    `arrows`) dotted and marked −. `strengths`, from 0 to 1, set an arrow's thickness, and nodes in `highlight` get a
    heavy border. Variables missing from `positions` are placed by `layered_positions`. The frame depends on the
    positions alone, so drawings that share them line up. `width` is in pixels; None is the natural size.
    """
    arrows, reversible, added, removed = ({(a, b) for a, b in each} for each in (arrows, reversible, added, removed))
    names, marked = list(data.variables), set(highlight)
    drawn = arrows | added | removed
    if unknown := sorted({name for arrow in drawn for name in arrow}.difference(names)):
        raise InputError(f"There is no variable {listing(unknown)} to draw. Choose from: {listing(names, 12)}.")
    places = all_positions(data, drawn, positions)
    index = {name: place for place, name in enumerate(names)}
    centres = np.array([complex(*places[name]) for name in names])
    reach = np.array([node_width(name) / 2 for name in names])
    margin = 14 if len(names) <= 6 else 30
    left, right = (centres.real - reach).min() - margin, (centres.real + reach).max() + margin
    top, bottom = centres.imag.min() - NODE_HEIGHT / 2 - margin, centres.imag.max() + NODE_HEIGHT / 2 + margin

    parts = []
    frame = f'x="{left:.0f}" y="{top:.0f}" width="{right - left:.0f}" height="{bottom - top:.0f}"'
    if background:
        parts.append(f'<rect {frame} fill="{escape(background)}"/>')
    for arrow in sorted(drawn, key=lambda arrow: (arrow in added, arrow)):
        curve = _route(centres, reach, index[arrow[0]], index[arrow[1]], arrow[::-1] in drawn, (top, bottom))
        change = "+" if arrow in added else "−" if arrow in removed else ""
        thickness = 0.6 + 3.4 * strengths[arrow] if strengths and arrow in strengths else 1.8
        parts.append(_arrow(curve, change, arrow in reversible, thickness))
    for name, centre in zip(names, centres, strict=True):
        parts.append(_node(name, centre, name in data.discrete, name in marked))

    if title is None:
        listed = ", ".join(f"{parent} → {child}" for parent, child in sorted(arrows)) or "no arrows"
        title = f"Network with {listed if len(arrows) <= 12 else f'{len(arrows)} arrows'}"
    scale = width / (right - left) if width else 1
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {right - left:.0f} {bottom - top:.0f}" '
        f'width="{scale * (right - left):.0f}" height="{scale * (bottom - top):.0f}" role="img" '
        f'aria-label="{xml_text(title)}" font-family="Helvetica, Arial, \'Liberation Sans\', sans-serif" '
        f'font-size="{FONT_SIZE}" text-anchor="middle" stroke-linejoin="round">{"".join(parts)}</svg>'
    )


def _clearance(points: np.ndarray, centres: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The distance from points to the outlines of nodes; negative inside."""
    offset = points - centres
    return np.hypot(np.maximum(np.abs(offset.real) - reach + NODE_HEIGHT / 2, 0), offset.imag) - NODE_HEIGHT / 2


def _route(
    centres: np.ndarray, reach: np.ndarray, parent: int, child: int, paired: bool, frame: tuple[float, float]
) -> tuple[complex, complex, complex]:
    """Start, control point and tip of the gentlest quadratic curve that passes through the fewest other nodes."""
    start, end = centres[parent], centres[child]
    along = (end - start) / abs(end - start) if end != start else 1
    bends = np.array([11, 30, 55, 85]) if paired else _BENDS  # opposite arrows each keep to their own side
    controls = (start + end) / 2 + 2j * along * bends

    def curve(control: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return (1 - steps) ** 2 * start + 2 * steps * (1 - steps) * control + steps**2 * end

    local = (centres - start) / along
    near = (local.real > 0) & (local.real < abs(end - start)) & (np.abs(local.imag) < 140 + reach)
    near[[parent, child]] = False
    control = controls[0]
    if near.any():
        points = curve(controls[:, None], _STEPS)
        crossed = (_clearance(points[..., None], centres[near], reach[near]).min(axis=1) < 6).sum(axis=1)
        outside = (points.imag.min(axis=1) < frame[0] + 3) | (points.imag.max(axis=1) > frame[1] - 3)
        control = controls[np.argmin(crossed + 100 * outside + np.abs(bends) / 150)]

    steps = np.linspace(0, 1, 64 + int(min(abs(end - start), 4000)))
    points = curve(control, steps)
    first = steps[np.argmax(_clearance(points, start, reach[parent]) > 0)]
    last = steps[::-1][np.argmax(_clearance(points[::-1], end, reach[child]) > 1.5)]
    middle = (1 - first) * (1 - last) * start + (first + last - 2 * first * last) * control + first * last * end
    return complex(curve(control, first)), complex(middle), complex(curve(control, last))


def _xy(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _arrow(curve: tuple[complex, complex, complex], change: str, reversible: bool, thickness: float) -> str:
    start, control, tip = curve
    colour = {"+": ADDED, "−": REMOVED, "": LINE}[change]
    thickness = 3.4 if change == "+" else thickness
    heading = (tip - control) / (abs(tip - control) or 1)
    base, wing = tip - heading * (_HEAD + thickness / 2), 1j * heading * (3.4 + 0.6 * thickness)
    dashes = ' stroke-dasharray="7 4"' if reversible else ""
    if change == "−":
        dashes = ' stroke-dasharray="0.1 5" stroke-linecap="round"'
        thickness = 2.4
    svg = (
        f'<path d="M{_xy(start)} Q{_xy(control, base)}" fill="none" stroke-width="{thickness:.1f}"{dashes}/>'
        f'<polygon points="{_xy(tip, base + wing, base - wing)}" fill="{"none" if reversible else colour}" '
        'stroke-width="1.4"/>'
    )
    if change:
        badge = 0.42 * start + 0.46 * control + 0.12 * tip  # off centre, where two diagonals would cross
        upright = f" M{_xy(badge - 4j, badge + 4j)}" if change == "+" else ""
        svg += (
            f'<circle cx="{badge.real:.1f}" cy="{badge.imag:.1f}" r="7" fill="{colour}"/>'
            f'<path d="M{_xy(badge - 4, badge + 4)}{upright}" stroke="#fff" stroke-width="1.8"/>'
        )
    return f'<g class="arrow" stroke="{colour}">{svg}</g>'


def _node(name: str, centre: complex, discrete: bool, marked: bool) -> str:
    width = node_width(name)
    border = 'stroke="#d98300" stroke-width="4"' if marked else f'stroke="{LINE}" stroke-width="1.5"'
    return (
        f'<g class="node"><title>{xml_text(name)}</title><rect x="{centre.real - width / 2:.1f}" '
        f'y="{centre.imag - NODE_HEIGHT / 2:.1f}" width="{width:.1f}" height="{NODE_HEIGHT}" rx="{NODE_HEIGHT / 2}" '
        f'fill="{SHADED if discrete else CLEAR}" {border}/><text x="{centre.real:.1f}" y="{centre.imag + 5:.1f}" '
        f'fill="{INK}">{xml_text(label(name))}</text></g>'
    )
