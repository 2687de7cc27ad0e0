"""55 symbols: 30 engineering parts and 25 electrical ones, the two families that the retrieval paper tests on."""

from sketchsql.synthetic.figures import (
    Figure,
    arc,
    arrow,
    curve,
    ellipse,
    line,
    moved,
    polygon,
    rectangle,
    regular,
    wave,
)


def _leads(inner: float, outer: float) -> Figure:
    """A level wire or pipe on each side of 0."""
    return line(-outer, -inner) + line(inner, outer)


def _bar(x: float, half: float) -> Figure:
    return line(x - half * 1j, x + half * 1j)


def _rule(y: float, half: float) -> Figure:
    return line(y * 1j - half, y * 1j + half)


def _coil(turns: int) -> Figure:
    return [piece for turn in range(turns) for piece in arc(2 * turn - turns + 1, 1, 180, 360, 1.4)]


def _slot(half: float, radius: float) -> Figure:
    top, right = line(-half - radius * 1j, half - radius * 1j), arc(half, radius, -90, 90)
    return top + right + moved(top + right, scale=-1)


_RING = ellipse(0, 4)
_CROSS = line(-2.8 - 2.8j, 2.8 + 2.8j) + line(2.8 - 2.8j, -2.8 + 2.8j)
_BOW_TIE = polygon(-4 - 2j, 4 + 2j, 4 - 2j, -4 + 2j)
_ZIGZAG = line(-6, -3, -2.5 - 1.3j, -1.5 + 1.3j, -0.5 - 1.3j, 0.5 + 1.3j, 1.5 - 1.3j, 2.5 + 1.3j, 3, 6)
_PLATES = _leads(0.7, 5) + _bar(-0.7, 2.5) + _bar(0.7, 2.5)
_DIODE = _leads(1.7, 5) + polygon(-1.7 - 2j, 1.7, -1.7 + 2j) + _bar(1.7, 2)

_PARTS: dict[str, Figure] = {
    "hex-nut": regular(0, 4, 6) + ellipse(0, 1.8),
    "square-nut": rectangle(-4 - 4j, 4 + 4j) + ellipse(0, 2.2),
    "washer": _RING + ellipse(0, 2),
    "bolt": rectangle(-3, 3 + 2j) + line(-1.3 + 2j, -1.3 + 10j, 1.3 + 10j, 1.3 + 2j) + _rule(6, 1.3),
    "screw": line(3, -3, -1 + 2j, -1 + 7j, 10j, 1 + 7j, 1 + 2j, 3) + _rule(2, 1),
    "rivet": arc(0, 3.5, 180, 360, 2.6) + _rule(0, 3.5) + line(-1.5, -1.5 + 6j, 1.5 + 6j, 1.5),
    "eye-bolt": ellipse(0, 2.5) + line(-0.9 + 2.33j, -0.9 + 9j, 0.9 + 9j, 0.9 + 2.33j) + _rule(4.5, 2.5),
    "u-bolt": line(-3 + 6j, -3) + arc(0, 3, 180, 360) + line(3, 3 + 6j) + _rule(4, 5),
    "hook": ellipse(-6j, 1.2) + line(-4.8j, -2.5j) + arc(0, 2.5, -90, 180),
    "flange": ellipse(0, 5) + ellipse(0, 1.5) + [ellipse(3.3 * 1j**turn, 0.7)[0] for turn in range(4)],
    "pulley": ellipse(0, 3) + ellipse(0, 0.8) + line(-3, -3 + 7j) + line(3, 3 + 7j),
    "belt-drive": ellipse(0, 3) + ellipse(8, 1.5) + line(0.56 - 2.95j, 8.28 - 1.47j) + line(0.56 + 2.95j, 8.28 + 1.47j),
    "handwheel": _RING + ellipse(0, 1.2) + line(-1.2j, -4j) + line(1 + 0.6j, 3.5 + 2j) + line(-1 + 0.6j, -3.5 + 2j),
    "bearing": rectangle(-2.8 - 2.8j, 2.8 + 2.8j) + _CROSS,
    "link": _slot(4, 2) + ellipse(-4, 0.9) + ellipse(4, 0.9),
    "slotted-plate": rectangle(-6 - 3j, 6 + 3j) + _slot(2.5, 1.2),
    "stepped-shaft": rectangle(-2.5 - 2.2j, 2.5 + 2.2j)
    + line(-2.5 - 1j, -6 - 1j, -6 + 1j, -2.5 + 1j)
    + line(2.5 - 1j, 6 - 1j, 6 + 1j, 2.5 + 1j),
    "angle-bracket": polygon(0, 2, 2 + 6j, 8 + 6j, 8 + 8j, 8j),
    "channel": polygon(0, 2, 2 + 4j, 7 + 4j, 7, 9, 9 + 6j, 6j),
    "t-section": polygon(0, 8, 8 + 2j, 5 + 2j, 5 + 8j, 3 + 8j, 3 + 2j, 2j),
    "pipe-elbow": arc(0, 7, -90, 0) + line(7, 3.5) + arc(0, 3.5, 0, -90) + line(-3.5j, -7j),
    "spring": _rule(0, 3) + line(0, 2 + 1j, -2 + 3j, 2 + 5j, -2 + 7j, 8j) + _rule(8, 3),
    "piston": rectangle(-4 - 2j, 3 + 2j) + _bar(-1.5, 2) + line(-1.5, 7),
    "pin-support": ellipse(-1j, 1) + polygon(0, 3 + 5j, -3 + 5j) + _rule(6.3, 5),
    "roller-support": polygon(0, 3.5 + 5j, -3.5 + 5j) + ellipse(-2 + 6j, 1) + ellipse(2 + 6j, 1) + _rule(7, 5),
    "gate-valve": _BOW_TIE + _leads(4, 6.5),
    "control-valve": _BOW_TIE + line(0, -4j) + arc(-4j, 2.2, 180, 360) + _rule(-4, 2.2),
    "pump": _RING + polygon(-2 - 3.46j, 4, -2 + 3.46j),
    "gauge": _RING + arrow(-2 + 2j, 2 - 2j, 1.6) + line(4j, 8j),
    "tank": ellipse(0, 3, 1.1) + line(-3, -3 + 7j) + arc(7j, 3, 180, 0, 1.1) + line(3 + 7j, 3),
}

_ELECTRICAL: dict[str, Figure] = {
    "resistor": _ZIGZAG,
    "variable-resistor": _ZIGZAG + arrow(-2.5 + 3.5j, 2.5 - 3.5j, 1.4),
    "fuse": rectangle(-3 - 1.3j, 3 + 1.3j) + line(-6, 6),
    "capacitor": _PLATES,
    "polarised-capacitor": _leads(0.7, 5) + _bar(-0.7, 2.5) + curve(2.3 - 2.5j, -0.9, 2.3 + 2.5j),
    "variable-capacitor": _PLATES + arrow(-3 + 3j, 3 - 3j, 1.4),
    "crystal": _leads(2, 5.5) + _bar(-2, 2) + rectangle(-1 - 3j, 1 + 3j) + _bar(2, 2),
    "inductor": line(-6.5, -4) + _coil(4) + line(4, 6.5),
    "transformer": moved(_coil(3), -2.8, 1j) + _bar(-0.45, 3) + _bar(0.45, 3) + moved(_coil(3), 2.8, -1j),
    "diode": _DIODE,
    "led": _DIODE + arrow(0.3 - 2.8j, 2.1 - 5j, 0.9) + arrow(2.3 - 2.8j, 4.1 - 5j, 0.9),
    "transistor": _RING
    + line(-6.5, -1.5)
    + _bar(-1.5, 2.2)
    + line(-1.5 - 0.8j, 2 - 2.6j, 2 - 6j)
    + line(-1.5 + 0.8j, 2 + 2.6j, 2 + 6j),
    "amplifier": polygon(-3 - 3.5j, 3.5, -3 + 3.5j)
    + line(-6 - 1.7j, -3 - 1.7j)
    + line(-6 + 1.7j, -3 + 1.7j)
    + line(3.5, 6),
    "battery": _leads(1.8, 5) + _bar(-1.8, 2.8) + _bar(-0.6, 1.2) + _bar(0.6, 2.8) + _bar(1.8, 1.2),
    "ac-source": _RING + wave(-2.5, 2.5, 1.3) + line(-7j, -4j) + line(4j, 7j),
    "current-source": _RING + arrow(2.5j, -2.5j, 1.7) + line(-7j, -4j) + line(4j, 7j),
    "ground": line(-4j, 0) + _rule(0, 3.5) + _rule(1.3, 2.2) + _rule(2.6, 0.9),
    "antenna": polygon(-3, 3, 4j) + line(0, 9j),
    "switch": _leads(3.2, 6) + ellipse(-2.6, 0.6) + ellipse(2.6, 0.6) + line(-2.1 - 0.3j, 2.4 - 3j),
    "push-button": _leads(3.2, 6) + ellipse(-2.6, 0.6) + ellipse(2.6, 0.6) + _rule(-2, 3) + line(-2j, -4.5j),
    "lamp": _RING + _CROSS + _leads(4, 7),
    "motor": _RING + line(-1.8 + 2j, -1.8 - 2j, 0.8j, 1.8 - 2j, 1.8 + 2j) + _leads(4, 7),
    "voltmeter": _RING + line(-1.8 - 2j, 2.2j, 1.8 - 2j) + _leads(4, 7),
    "speaker": rectangle(-2.5 - 1.7j, 1.7j) + line(-1.7j, 3 - 4.5j, 3 + 4.5j, 1.7j),
    "bell": arc(0, 4, 180, 360) + _rule(0, 4) + line(-1.5, -1.5 + 3.5j) + line(1.5, 1.5 + 3.5j),
}

SYMBOLS: dict[str, Figure] = _PARTS | _ELECTRICAL
