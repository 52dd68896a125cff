"""Pictures: networks as SVG with their layout, charts, the palette, and the renderer that makes files of them."""
