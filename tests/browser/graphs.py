"""What a drawing of a network shows, and where. `key` names the drawing."""


def _canvas(page, key):
    canvas = page.locator(f".st-key-{key} .canvas")
    canvas.locator("canvas").wait_for()
    return canvas


def _on_screen(page, key, script, argument):
    canvas = _canvas(page, key)
    canvas.scroll_into_view_if_needed()
    point, box = canvas.evaluate(script, argument), canvas.bounding_box()
    return box["x"] + point["x"], box["y"] + point["y"]


def node_point(page, key, name):
    """Where a variable is on the screen."""
    return _on_screen(page, key, "(e, name) => e.network.canvasToDOM(e.network.getPosition(name))", name)


def arrow_point(page, key, parent, child):
    """A point of an arrow on the screen, away from its middle, where others may cross it."""
    script = "(e, ends) => e.network.canvasToDOM(e.network.body.edges[JSON.stringify(ends)].edgeType.getPoint(0.4))"
    return _on_screen(page, key, script, [parent, child])


def drawn_arrows(page, key):
    """The arrows that are shown."""
    return set(map(tuple, _canvas(page, key).evaluate("e => e.network.body.data.edges.map(a => [a.from, a.to])")))


def drawn_nodes(page, key):
    """The variables that are shown, each with its place in the drawing."""
    return {
        name: (at["x"], at["y"]) for name, at in _canvas(page, key).evaluate("e => e.network.getPositions()").items()
    }


def all_drawn_nodes(page):
    """The variables of each drawing on the page."""
    return [each.evaluate("e => e.network.body.data.nodes.getIds()") for each in page.locator(".canvas").all()]
