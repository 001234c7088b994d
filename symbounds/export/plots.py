"""A sweep as a figure. Curves are computed in floating point, and matplotlib is imported only here."""

from __future__ import annotations

import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbounds.export.captions import Captions
from symbounds.export.cells import evaluate
from symbounds.export.subjects import by_symbol
from symbounds.export.sweeps import Series, Sweep, sweep
from symbounds.expr.errors import Impossible, LimitError, SymboundsError, SymboundsWarning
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

FORMATS = ("pdf", "svg", "png")
MOST_CURVES = 12
_POINTS = 200
_WIDE = 50
_FLOATS = (1e-300, 1e300)
# The colours alternate dark and light, and dashes and markers tell the curves apart without them.
_COLOURS = ("#003f7f", "#e69f00", "#00775a", "#56b4e9", "#000000", "#d55e00", "#7b2d8b", "#999999")
_DASHES = ("-", "--", "-.", (0, (1, 1)))
_MARKERS = "osD^vPX<>hp*"


class _Mathtext(Markup):
    """What matplotlib can draw without TeX. A spelling that it cannot gives way to the plain name."""

    def escape(self, text: str) -> str:
        return "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")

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
    _check_axes(ax)
    format_ = None if path is None else _format(path)
    if not {xscale, yscale} <= {None, "log", "linear"}:
        raise SymboundsError(f'a scale is "log" or "linear", not {xscale or yscale!r}.')
    sweep_ = sweep(bounds, by_symbol(values, keywords), unknown, _POINTS)
    if len(sweep_.series) > MOST_CURVES:
        raise LimitError(f"this plot has {len(sweep_.series)} curves, and the limit is {MOST_CURVES}.")
    points = sorted(sweep_.axis.points, key=to_mpf)
    xs = np.array([float(to_mpf(point)) for point in points])
    if any(point and not _FLOATS[0] < abs(x) < _FLOATS[1] for point, x in zip(points, xs, strict=True)):
        raise LimitError(f"an axis cannot show {sweep_.axis.symbol} beyond 1e300 or below 1e-300. A table can.")
    curves = [_curve(series, sweep_.axis.symbol, points, xs) for series in sweep_.series]
    if not any(np.isfinite(ys).any() for ys in curves):
        raise Impossible("there is nothing to draw: no bound has a value in this range.")
    ax = _new_axes() if ax is None else ax
    _draw(ax, Captions(sweep_, _Mathtext(notation_for(None, notation))), points, xs, curves, (xscale, yscale))
    if path is not None:
        stream = io.BytesIO()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(str(format_))
        ax.figure.figure.savefig(stream, format=format_, dpi=150, metadata=undated)
        write_whole(path, stream.getvalue())
    return ax


def _check_axes(ax: Axes | None) -> None:
    try:
        from matplotlib.axes import Axes
    except ImportError:
        ways = "pip install matplotlib, or in a clone pip install '.[plot]'"
        raise SymboundsError(f"plotting needs matplotlib, the extra symbounds[plot]. Run {ways}.") from None
    if ax is not None and not isinstance(ax, Axes):
        raise SymboundsError(f"ax must be matplotlib axes, not {type(ax).__name__}.")


def _new_axes() -> Axes:
    """A notebook shows the figures that pyplot holds. Elsewhere pyplot would keep each one alive, and want a screen."""
    from matplotlib.figure import Figure

    new: Callable[..., Figure] = Figure
    if "ipykernel" in sys.modules:
        from matplotlib import pyplot

        new = pyplot.figure
    return new(figsize=(6.4, 4.2), layout="constrained").add_subplot()


def _format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in FORMATS:
        raise SymboundsError(f"a plot is saved as .pdf, .svg or .png, and {os.fspath(path)} is none of them.")
    return suffix


def _curve(series: Series, x: sp.Symbol, points: list[sp.Expr], xs: Array) -> Array:
    """The values, with NaN where there is none or a float cannot hold it."""
    quantity = series.quantity
    given = {y.name: value for y, value in (series.values | {x: xs}).items() if y in quantity.domain.symbols}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SymboundsWarning)
        ys = np.broadcast_to(np.asarray(quantity.lambdify(invalid="nan")(given), dtype=float), xs.shape).copy()
    if np.isnan(ys).all():
        why = evaluate(quantity, series.values | {x: points[0]}, 4).note
        warn(f"{series.name} is not drawn. At the first point: {why or 'its formula does not apply.'}")
    if (beyond := np.abs(ys) > _FLOATS[1]).any():
        warn(f"{series.name} passes 1e300, and is drawn only up to there.")
        ys[beyond] = np.nan
    return ys


def _vacuous(series: Series, x: sp.Symbol, points: list[sp.Expr], ys: Array) -> NDArray[np.bool_]:
    """Which points say nothing. Only those beyond 1 can, and the certified value at the farthest tells if they do."""
    is_upper = series.theorem.kind == "upper"
    suspects = ys >= 1 if is_upper else (ys <= 0) | (ys == 1)
    if suspects.any():
        farthest = int(np.nanargmax(ys) if is_upper else np.nanargmin(ys))
        if evaluate(series.quantity, series.values | {x: points[farthest]}, 4).status == "vacuous":
            return suspects
    return np.zeros_like(suspects)


def _scale(values: Array) -> str:
    positive = values[values > 0]
    return "log" if positive.size and not (values < 0).any() and positive.max() >= _WIDE * positive.min() else "linear"


def _draw(
    ax: Axes, captions: Captions, points: list[sp.Expr], xs: Array, curves: list[Array], scales: tuple[str | None, ...]
) -> None:
    sweep_: Sweep = captions.sweep
    ax.set_xscale(scales[0] or sweep_.axis.scale or (_scale(xs) if xs[0] > 0 else "linear"))
    yscale = scales[1] or _scale(np.concatenate(curves))
    ax.set_yscale(yscale, **({"nonpositive": "mask"} if yscale == "log" else {}))
    is_above = False
    for i, (series, ys) in enumerate(zip(sweep_.series, curves, strict=True), len(ax.get_lines())):
        vacuous = _vacuous(series, sweep_.axis.symbol, points, ys)
        is_above |= bool(vacuous.any()) and series.theorem.kind == "upper"
        if not np.isnan(ys).all():
            label = captions.series(series) or captions.words(series.name)
            hidden = vacuous & (series.theorem.kind != "upper")
            ax.plot(xs, np.where(hidden, np.nan, ys), label=re.sub("^_", " _", label), **_style(i, series, xs))
    if is_above:
        lo, hi = ax.get_ylim()
        ax.axhspan(
            1, max(hi, 1.05), facecolor="0.93", edgecolor="0.75", hatch="//", linewidth=0, zorder=0, label="vacuous"
        )
        ax.set_ylim(lo, max(hi, 1.05))
    ax.set_xlabel(captions.symbol(sweep_.axis.symbol), math_fontfamily="cm", fontsize="large")
    ax.set_ylabel(captions.quantity, math_fontfamily="cm", fontsize="large")
    ax.set_title(captions.context, math_fontfamily="cm")
    ax.grid(True, color="0.88", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.margins(x=0)
    if len(ax.get_legend_handles_labels()[0]) > 1:
        ax.legend(prop={"size": "small", "math_fontfamily": "cm"}, handlelength=3.5, framealpha=0.9)


def _style(i: int, series: Series, xs: Array) -> dict[str, Any]:
    colour = _COLOURS[i % len(_COLOURS)]
    return {
        "color": colour,
        "linestyle": _DASHES[i % len(_DASHES)],
        "linewidth": 1.5,
        "marker": _MARKERS[i % len(_MARKERS)],
        "markersize": 4.5,
        "markerfacecolor": "white" if series.theorem.kind == "lower" else colour,
        "markevery": (0.02 + 0.03 * (i % 5), 0.15) if len(xs) > 30 else 1,
    }
