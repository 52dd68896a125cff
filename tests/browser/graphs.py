"""What a drawing of a network shows, and where. `key` names the drawing."""


def _canvas(page, key):
    canvas = page.locator(f".st-key-{key} .canvas")
    canvas.locator("svg").wait_for()
    return canvas


def _on_screen(page, key, point, argument):
    canvas = _canvas(page, key)
    canvas.scroll_into_view_if_needed()
    script = f"""({{graph: {{sheet}}}}, argument) => {{
        const {{x, y}} = {point}, found = new DOMPoint(x, y).matrixTransform(sheet.svg.getScreenCTM());
        return [found.x, found.y];
    }}"""
    return tuple(canvas.evaluate(script, argument))


def node_point(page, key, name):
    """Where a variable is on the screen."""
    return _on_screen(page, key, "sheet.nodes.get(argument)", name)


def arrow_point(page, key, parent, child):
    """A point of an arrow on the screen, away from its middle, where others may cross it."""
    line = "sheet.arrows.get(JSON.stringify(argument)).element.firstChild"
    return _on_screen(page, key, f"{line}.getPointAtLength(0.35 * {line}.getTotalLength())", [parent, child])


def band_box(page, key, label):
    """The band with this label, on the screen."""
    return _canvas(page, key).locator(".band", has_text=label).locator("rect").bounding_box()


def arrow_kinds(page, key):
    """The arrows that are shown, each with the way it is drawn."""
    script = "e => [...e.graph.sheet.arrows.values()].map(({ends, element}) => [ends, element.dataset.kind])"
    return {tuple(ends): kind for ends, kind in _canvas(page, key).evaluate(script)}


def drawn_arrows(page, key):
    """The arrows that are shown."""
    return set(arrow_kinds(page, key))


def drawn_nodes(page, key):
    """The variables that are shown, each with its place in the drawing."""
    nodes = _canvas(page, key).evaluate("e => [...e.graph.sheet.nodes.values()].map(({name, x, y}) => [name, x, y])")
    return {name: (x, y) for name, x, y in nodes}


def all_drawn_nodes(page):
    """The variables of each drawing on the page."""
    return [each.locator(".node title").all_text_contents() for each in page.locator(".canvas").all()]


def drawn_tiers(page, key):
    """For each band from left to right, the variables that stand in it on the screen."""
    script = """e => [...e.querySelectorAll('.band:not(.offer) rect')]
        .map(band => band.getBoundingClientRect())
        .sort((a, b) => a.x - b.x)
        .map(band => [...e.querySelectorAll('.node')].filter(node => {
            const box = node.getBoundingClientRect();
            return box.left < band.right && band.left < box.right && box.top < band.bottom && band.top < box.bottom;
        }).map(node => node.querySelector('title').textContent))"""
    return list(map(set, _canvas(page, key).evaluate(script)))
