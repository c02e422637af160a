"""Draws belief against events, for the manual."""

from edge.domains.desk.naming import NAMED

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#444444")
LEFT, TOP, WIDTH, HEIGHT = 56, 16, 420, 240


def belief_plot(curves: dict[str, list[float]]) -> str:
    events = max(map(len, curves.values()))

    def at(event: float, belief: float) -> tuple[int, int]:
        return round(LEFT + WIDTH * (event - 1) / (events - 1)), round(TOP + HEIGHT * (1 - belief))

    def line(points: list[tuple[int, int]], colour: str, width: int = 1) -> str:
        path = " ".join(f"{x},{y}" for x, y in points)
        return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    def text(x: int, y: int, words: object, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for belief in (0, 0.25, 0.5, 0.75, NAMED, 1):
        parts.append(line([at(1, belief), at(events, belief)], "#888" if belief == NAMED else "#ddd"))
        parts.append(text(LEFT - 8, at(1, belief)[1] + 4, belief, "end"))
    parts += [text(at(event, 0)[0], TOP + HEIGHT + 18, event) for event in range(1, events + 1)]
    parts.append(text(LEFT + WIDTH // 2, TOP + HEIGHT + 38, "Mean belief in the right class, by number of events"))
    for index, ((label, beliefs), colour) in enumerate(zip(curves.items(), COLOURS, strict=True)):
        parts.append(line([at(event, belief) for event, belief in enumerate(beliefs, 1)], colour, 2))
        parts.append(text(LEFT + WIDTH + 16, TOP + 40 + 22 * index, label, "start", colour))
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 305" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])
