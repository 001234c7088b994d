"""A sweep as a figure. Curves are computed in floating point, and matplotlib is imported only here."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbounds.export.cells import evaluate
from symbounds.export.ranges import WIDE
from symbounds.export.subjects import by_symbol
from symbounds.export.sweeps import Series, Sweep, sweep
from symbounds.expr.errors import Impossible, LimitError, SymboundsError
from symbounds.expr.files import write_whole
from symbounds.kernel.evaluation.exact import to_mpf
from symbounds.theory.arguments import Bounds, Points, Variable
from symbounds.theory.inputs import warn
from symbounds.theory.statements.base import notation_for
from symbounds.typeset.printing import to_text
from symbounds.typeset.writers import Markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]

# What keeps the date out of a file, so that the same plot has the same bytes.
_FORMATS = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": None}
MOST_CURVES = 12
_POINTS = 200
_FLOATS = (1e-300, 1e300)
# The colours alternate dark and light, and dashes and markers tell the curves apart without them.
_COLOURS = ("#003f7f", "#e69f00", "#00775a", "#56b4e9", "#000000", "#d55e00", "#7b2d8b", "#999999")
_DASHES = ("-", "--", "-.", (0, (1, 1)))
_MARKERS = "osD^vPX<>hp*"


class _Mathtext(Markup):
    """What matplotlib can draw without TeX. A spelling that it cannot gives way to the plain name."""

    def escape(self, text: str) -> str:
        return super().escape(text).replace("$", r"\$")

    def math(self, formula: object) -> str:
        from matplotlib.mathtext import MathTextParser

        markup = re.sub(r"\\[Bb]igg?[lr]", "", super().math(formula))
        try:
            MathTextParser("path").parse(markup)
        except ValueError:
            return self.escape(to_text(formula))
        return markup


def plot(
    bounds: Bounds,
    values: Mapping[Any, Points] | None = None,
    /,
    *,
    unknown: Variable | None = None,
    ax: Axes | None = None,
    path: str | os.PathLike[str] | None = None,
    xscale: str | None = None,
    yscale: str | None = None,
    notation: Mapping[str, str] | None = None,
    **keywords: Points,
) -> Axes:
    """Draws one or more bounds against the parameter that is given a range, such as h="1..1000", or an array.

    A list for a second parameter gives a curve for each value. `unknown` is as for `table`. It draws on `ax`, or on a
    figure of its own, which a notebook shows, and returns the axes. `path` saves a PDF, SVG or PNG. A scale is "log"
    or "linear"; by default it is logarithmic where the values are far apart.
    """
    try:
        from matplotlib.axes import Axes
    except ImportError:
        ways = "pip install matplotlib, or in a clone pip install '.[plot]'"
        raise SymboundsError(f"plotting needs matplotlib, the extra symbounds[plot]. Run {ways}.") from None
    if not isinstance(ax, Axes | None):
        raise SymboundsError(f"ax must be matplotlib axes, not {type(ax).__name__}.")
    if not isinstance(path, str | os.PathLike | None):
        raise SymboundsError(f"path must name a file, and this is {type(path).__name__}.")
    if (format_ := "png" if path is None else Path(path).suffix.lower()[1:]) not in _FORMATS:
        raise SymboundsError(f"a plot is saved as .pdf, .svg or .png, and {path} is none of them.")
    if wrong := [scale for scale in (xscale, yscale) if scale not in (None, "log", "linear")]:
        raise SymboundsError(f'a scale is "log" or "linear", not {wrong[0]!r}.')
    swept = sweep(bounds, by_symbol(values, keywords), unknown, _POINTS)
    if len(swept.series) > MOST_CURVES:
        raise LimitError(f"this plot has {len(swept.series)} curves, and the limit is {MOST_CURVES}.")
    x, points = swept.axis.symbol, sorted(swept.axis.points, key=to_mpf)
    xs = np.array([float(to_mpf(point)) for point in points])
    if any(point and not _FLOATS[0] < abs(size) < _FLOATS[1] for point, size in zip(points, xs, strict=True)):
        raise LimitError(f"an axis cannot show {x} beyond 1e300 or below 1e-300. A table can.")
    curves = [_Curve(series, x, points, xs) for series in swept.series]
    if not np.isfinite(ys := np.concatenate([curve.ys for curve in curves])).any():
        raise Impossible("there is nothing to draw: no bound has a value in this range.")
    ax = _new_axes() if ax is None else ax
    ax.set_xscale(xscale or swept.axis.scale or (_scale(xs) if xs[0] > 0 else "linear"))
    yscale = yscale or _scale(ys)
    ax.set_yscale(yscale, **({"nonpositive": "mask"} if yscale == "log" else {}))
    _draw(ax, swept, curves, _Mathtext(notation_for(None, notation)))
    if path is not None:
        ax.figure.figure.savefig(stream := io.BytesIO(), format=format_, dpi=150, metadata=_FORMATS[format_])
        write_whole(path, stream.getvalue())
    return ax


def _new_axes() -> Axes:
    """A notebook shows the figures that pyplot holds. Elsewhere pyplot would keep each one alive, and want a screen."""
    if "ipykernel" in sys.modules:
        from matplotlib.pyplot import figure
    else:
        from matplotlib.figure import Figure as figure  # type: ignore[assignment]
    return figure(figsize=(6.4, 4.2), layout="constrained").add_subplot()


class _Curve:
    """`ys` has NaN where there is no value, or a float cannot hold it. The `vacuous` points say nothing."""

    def __init__(self, series: Series, x: sp.Symbol, points: list[sp.Expr], xs: Array) -> None:
        quantity, is_upper = series.quantity, series.theorem.kind == "upper"
        given = {y.name: value for y, value in (series.values | {x: xs}).items() if y in quantity.domain.symbols}
        ys = np.full(xs.shape, quantity.lambdify(invalid="nan")(given), dtype=float)
        if np.isnan(ys).all():
            why = evaluate(quantity, series.values | {x: points[0]}, 4).note
            warn(f"{series.name} is not drawn. At the first point: {why or 'its formula does not apply.'}")
        if (beyond := np.abs(ys) > _FLOATS[1]).any():
            warn(f"{series.name} passes 1e300, and is drawn only up to there.")
            ys[beyond] = np.nan
        # Only these can be vacuous, and the certified value at the farthest tells if they are.
        vacuous = ys >= 1 if is_upper else (ys <= 0) | (ys == 1)
        if vacuous.any():
            farthest = points[np.nanargmax(ys) if is_upper else np.nanargmin(ys)]
            vacuous &= evaluate(quantity, series.values | {x: farthest}, 4).status == "vacuous"
        self.series, self.xs, self.ys, self.vacuous, self.is_upper = series, xs, ys, vacuous, is_upper

    def draw(self, ax: Axes, i: int, label: str) -> None:
        """In the style of the i-th curve."""
        colour = _COLOURS[i % len(_COLOURS)]
        (line,) = ax.plot(self.xs, np.where(self.vacuous & (not self.is_upper), np.nan, self.ys), label=label)
        line.set(color=colour, linestyle=_DASHES[i % len(_DASHES)], linewidth=1.5, marker=_MARKERS[i % len(_MARKERS)])
        line.set(markersize=4.5, markerfacecolor="white" if self.series.theorem.kind == "lower" else colour)
        line.set_markevery((0.02 + 0.03 * (i % 5), 0.15) if len(self.xs) > 30 else 1)


def _scale(values: Array) -> str:
    positive = values[values > 0]
    return "log" if positive.size and not (values < 0).any() and positive.max() >= WIDE * positive.min() else "linear"


def _draw(ax: Axes, swept: Sweep, curves: list[_Curve], write: Markup) -> None:
    for i, curve in enumerate(curves, len(ax.get_lines())):
        if not np.isnan(curve.ys).all():
            # A legend leaves out a label that starts with an underscore.
            curve.draw(ax, i, re.sub("^_", " _", swept.label(curve.series, write) or write.escape(curve.series.name)))
    if any(curve.is_upper and curve.vacuous.any() for curve in curves):
        lo, hi = ax.get_ylim()[0], max(ax.get_ylim()[1], 1.05)
        ax.axhspan(1, hi, facecolor="0.93", edgecolor="0.75", hatch="//", linewidth=0, zorder=0, label="vacuous")
        ax.set_ylim(lo, hi)
    ax.set_xlabel(swept.symbol(swept.axis.symbol, write), math_fontfamily="cm", fontsize="large")
    ax.set_ylabel(swept.quantity(write), math_fontfamily="cm", fontsize="large")
    ax.set_title(swept.context(write), math_fontfamily="cm")
    ax.grid(True, color="0.88", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.margins(x=0)
    if len(ax.get_legend_handles_labels()[0]) > 1:
        ax.legend(prop={"size": "small", "math_fontfamily": "cm"}, handlelength=3.5, framealpha=0.9)
