"""Download buttons for a picture of a network."""

from collections.abc import Iterable, Mapping

import streamlit as st

from cgapp import formats
from cgapp.formats.layout import Variables
from cgapp.graph import Arrow


def network_downloads(
    data: Variables,
    arrows: Iterable[Arrow],
    positions: Mapping[str, tuple[float, float]],
    reversible: Iterable[Arrow],
    key: str,
) -> None:
    """The network as it is drawn on the page, as PNG and as SVG. Each is made on the click."""

    def svg() -> str:
        return formats.network_svg(data, arrows, positions, reversible=reversible, background="white")

    def png() -> bytes:
        return formats.svg_to_png(svg(), scale=3)

    for label, make, name, mime in (("PNG", png, "png", "image/png"), ("SVG", svg, "svg", "image/svg+xml")):
        st.download_button(
            f"{label} picture",
            make,
            f"network.{name}",
            mime,
            key=f"{key}_{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
