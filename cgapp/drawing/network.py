"""A network as SVG: the one drawing routine behind the live graphs, thumbnails, lessons, exports and the report.

Points in the plane are complex numbers. The classes and `data-` attributes are what the live graph finds its way by.
"""

import cmath
import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import NamedTuple

from cgapp.checks import checked
from cgapp.drawing.bands import Box, bands, box_of
from cgapp.drawing.layout import Variables, all_positions
from cgapp.drawing.nodes import FONT_SIZE, NODE_HEIGHT, node_labels, node_width
from cgapp.drawing.routing import Curve, router
from cgapp.errors import InputError
from cgapp.graph import Arrow, Constraints, as_arrows
from cgapp.words import listing, printable

# Mid tones with a contrast of at least 3:1 on both white and near-black, so one picture serves both themes.
LINE, ADDED, REMOVED, REQUIRED = "#74808f", "#12936a", "#dc5a45", "#8e6fd1"
CAUSAL, CONFOUNDING = "#2f73d0", "#b86a00"
INK, SHADED, CLEAR = "#17212e", "#bccbe0", "#ffffff"
LEGEND = "Shaded nodes are discrete and clear ones continuous. A dashed arrow with a hollow head is reversible."
CHANGES_LEGEND = "A thick arrow marked + is added; a dotted one marked − is removed."

_HEAD = 11
_PADLOCK = '<path d="M-2,-1 v-1.5 a2,2 0 0 1 4,0 v1.5" stroke-width="1.2"/><path d="M-3.4,1.6 h6.8" stroke-width="5"/>'


class _Style(NamedTuple):
    colour: str
    thickness: float
    dashes: str = ""
    badge: str = ""


# Each kind of arrow differs from the others in more than its colour. Later kinds are drawn on top.
_STYLES = {
    "plain": _Style(LINE, 1.8),
    "reversible": _Style(LINE, 1.8, 'stroke-dasharray="7 4"'),
    "forbidden": _Style(REMOVED, 2, 'stroke-dasharray="5 5"', '<path d="M-3,-3 l6,6 m0,-6 l-6,6"/>'),
    "required": _Style(REQUIRED, 2.6, "", _PADLOCK),
    "confounding": _Style(CONFOUNDING, 2.2),
    "asked": _Style(CAUSAL, 3.4, 'stroke-dasharray="0.1 7" stroke-linecap="round"'),
    "causal": _Style(CAUSAL, 4),
    "removed": _Style(REMOVED, 2.4, 'stroke-dasharray="0.1 5" stroke-linecap="round"', '<path d="M-4,0 h8"/>'),
    "added": _Style(ADDED, 3.4, "", '<path d="M-4,0 h8 M0,-4 v8"/>'),
}


def xml_text(text: str) -> str:
    """`text` escaped for XML, without the control characters that XML cannot hold."""
    return escape(printable(text))


def rules_legend(rules: Constraints) -> str:
    """What a drawing shows of these rules, in words; empty if nothing."""
    sentences = ["An arrow with a padlock is required by the rules, and so is no finding."] * bool(rules.required)
    sentences += ["The bands are time tiers, the earliest on the left."] * bool(rules.tiers)
    return " ".join(sentences)


@checked
def network_svg(
    data: Variables,
    arrows: Iterable[Arrow],
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    rules: Constraints | None = None,
    reversible: Iterable[Arrow] = (),
    added: Iterable[Arrow] = (),
    removed: Iterable[Arrow] = (),
    forbidden: Iterable[Arrow] = (),
    strengths: Mapping[Arrow, float] | None = None,
    labels: Mapping[Arrow, str] | None = None,
    highlight: Iterable[str] = (),
    causal: Iterable[Arrow] = (),
    confounding: Iterable[Arrow] = (),
    tags: Mapping[str, tuple[str, str]] | None = None,
    width: float | None = None,
    background: str | None = None,
    title: str | None = None,
) -> str:
    """Draw `arrows` between all variables of `data`, legibly on light and dark pages.

    The tiers of `rules` are bands, and those of `arrows` that it requires have a padlock. Reversible arrows are dashed
    with a hollow head, added ones thick and marked +. Removed ones are dotted and marked −, forbidden ones marked ×;
    neither need be in `arrows`. `strengths`, from 0 to 1, set an arrow's thickness, `labels` are written on arrows,
    and nodes in `highlight` get a heavy border.

    For an effect, `causal` arrows are thick and blue, and dotted if they are not in `arrows`; `confounding` ones are
    orange. `tags` give nodes a word and its colour, and the arrows that are beside the point then fade.

    Variables missing from `positions` are placed by `layered_positions`, and any that the bands need elsewhere are
    moved. The frame depends on the positions and tiers alone, so drawings that share them line up. `width` is in
    pixels; None is the natural size.
    """
    rules, own = rules or Constraints(), set(as_arrows(arrows))
    paths = set(as_arrows(causal))
    marks = own, own & set(as_arrows(reversible)), forbidden, own & set(rules.required), confounding, paths, paths & own
    kinds = {
        arrow: kind
        for kind, marked in zip(_STYLES, (*marks, removed, added), strict=True)
        for arrow in as_arrows(marked)
    }
    names, highlighted = list(data.variables), set(highlight)
    if unknown := sorted({name for arrow in kinds for name in arrow}.difference(names)):
        raise InputError(f"There is no variable {listing(unknown)} to draw. Choose from: {listing(names, 12)}.")
    places = all_positions(data, kinds, positions, rules.tiers)
    tiers = bands(places, rules.tiers)
    margin = 14 if len(names) <= 6 and not tags else 30
    frame = Box.around([box_of(names, places).grown(margin, margin, margin), *tiers.values()])

    parts = [f'<rect {_rectangle(frame)} fill="{escape(background)}"/>'] if background else []
    parts += [_band(tier, band) for tier, band in tiers.items()]
    index, centres = {name: place for place, name in enumerate(names)}, [complex(*places[name]) for name in names]
    ways = router(tuple(centres), tuple(map(node_width, names)), frame.top, frame.bottom)
    for arrow in sorted(kinds, key=lambda arrow: (list(_STYLES).index(kinds[arrow]), arrow)):
        ends = index[arrow[0]], index[arrow[1]]
        curve = ways.curve(*ends, arrow[::-1] in kinds)
        drawn = _arrow(curve, kinds[arrow], ends, (strengths or {}).get(arrow), (labels or {}).get(arrow, ""))
        is_beside = tags and kinds[arrow] in ("plain", "reversible") and not _joins_tagged(arrow, tags, paths)
        parts.append(f'<g opacity="0.3">{drawn}</g>' if is_beside else drawn)
    for (name, label), centre in zip(node_labels(names).items(), centres, strict=True):
        parts.append(_node(name, label, centre, name in data.discrete, name in highlighted))
        if tags and name in tags:
            # On the side where it hides the fewest arrowheads.
            slopes = (math.sin(cmath.phase(complex(*places[tail]) - centre)) for tail, head in kinds if head == name)
            side = 1j if sum(map(round, slopes)) < 0 else -1j
            parts.append(_tag(*tags[name], centre + (NODE_HEIGHT / 2 + 3) * side))

    if title is None:
        listed = ", ".join(f"{a} → {b}{' (required)' * (kinds[a, b] == 'required')}" for a, b in sorted(own))
        title = f"Network with {listed or 'no arrows' if len(own) <= 12 else f'{len(own)} arrows'}"
    return _document(parts, frame, width, title)


def sample_svg(kind: str) -> str:
    """For a legend: a "discrete" or "continuous" node, or an arrow that is "plain", "required" or marked `kind`."""
    if kind in _STYLES:
        return _document([_arrow(Curve(0, 22, 44, 0), kind, (0, 0), None, "")], Box(-1, -9, 45, 9), 40, "")
    return _document([_node("", "", 0, kind == "discrete", False)], Box(-31, -20, 31, 20), 22, "")


def _document(parts: list[str], frame: Box, width: float | None, title: str) -> str:
    across, down = frame.right - frame.left, frame.bottom - frame.top
    scale = width / across if width else 1
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{frame.left:.0f} {frame.top:.0f} {across:.0f} {down:.0f}" '
        f'width="{scale * across:.0f}" height="{scale * down:.0f}" role="img" '
        f'aria-label="{xml_text(title)}" font-family="Helvetica, Arial, \'Liberation Sans\', sans-serif" '
        f'font-size="{FONT_SIZE}" text-anchor="middle" stroke-linejoin="round">{"".join(parts)}</svg>'
    )


def _xy(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _rectangle(box: Box) -> str:
    return (
        f'x="{box.left:.0f}" y="{box.top:.0f}" width="{box.right - box.left:.0f}" height="{box.bottom - box.top:.0f}"'
    )


def _band(tier: int, box: Box) -> str:
    return (
        f'<g class="band" data-tier="{tier}"><rect {_rectangle(box)} rx="10" fill="#5b87c5" fill-opacity="0.16"/>'
        f'<text x="{(box.left + box.right) / 2:.0f}" y="{box.bottom - 9:.0f}" font-size="13" font-weight="bold" '
        f'fill="{LINE}">Tier {tier + 1}</text></g>'
    )


def _arrow(curve: Curve, kind: str, ends: tuple[int, int], strength: float | None, label: str) -> str:
    (start, control, tip, bend), style = curve, _STYLES[kind]
    thickness = style.thickness if strength is None or style.badge else 0.6 + 2.4 * strength
    heading, length, wing = cmath.phase(tip - control), _HEAD + thickness / 2, 1j * (3.4 + 0.6 * thickness)
    svg = (
        f'<path d="M{_xy(start)} Q{_xy(control, tip - cmath.rect(length, heading))}" fill="none" '
        f'stroke-width="{thickness:.1f}" {style.dashes}/>'
        f'<polygon transform="translate({_xy(tip)}) rotate({math.degrees(heading):.1f})" stroke-width="1.4" '
        f'points="{_xy(0, wing - length, -wing - length)}" fill="{"none" if kind == "reversible" else style.colour}"/>'
    )
    mark = ""
    if style.badge:
        mark = (
            f'<circle r="7.5" fill="{style.colour}"/><g stroke="#fff" stroke-width="1.8" fill="none">{style.badge}</g>'
        )
    if label:
        mark += f'<text y="{-12 if mark else 4}" font-size="13" stroke="none" fill="{LINE}">{xml_text(label)}</text>'
    if mark:  # off centre, where two diagonals would cross
        svg += f'<g class="mark" transform="translate({_xy(0.42 * start + 0.46 * control + 0.12 * tip)})">{mark}</g>'
    described = f'data-kind="{kind}" data-ends="{ends[0]} {ends[1]}" data-bend="{bend}"'
    return f'<g class="arrow" {described} stroke="{style.colour}">{svg}</g>'


def _joins_tagged(arrow: Arrow, tags: Mapping[str, object], paths: set[Arrow]) -> bool:
    """Whether it links a tagged node with one on a causal path."""
    return set(arrow) <= set(tags) and not set(arrow).isdisjoint(name for path in paths for name in path)


def _tag(word: str, colour: str, centre: complex) -> str:
    width = 14 + 6.3 * len(word)
    return (
        f'<g class="tag" transform="translate({_xy(centre)})">'
        f'<rect x="{-width / 2:.1f}" y="-9" width="{width:.1f}" height="18" rx="5" fill="{escape(colour)}"/>'
        f'<text dy="0.34em" font-size="12" font-weight="bold" fill="#fff">{xml_text(word)}</text></g>'
    )


def _node(name: str, label: str, centre: complex, discrete: bool, highlighted: bool) -> str:
    width = node_width(name)
    border = 'stroke="#d98300" stroke-width="4"' if highlighted else f'stroke="{LINE}" stroke-width="1.5"'
    return (
        f'<g class="node" transform="translate({_xy(centre)})"><title>{xml_text(name)}</title>'
        f'<rect x="{-width / 2:.1f}" y="{-NODE_HEIGHT / 2}" width="{width:.1f}" height="{NODE_HEIGHT}" '
        f'rx="{NODE_HEIGHT / 2}" fill="{SHADED if discrete else CLEAR}" {border}/>'
        f'<text dy="0.34em" fill="{INK}">{xml_text(label)}</text></g>'
    )
