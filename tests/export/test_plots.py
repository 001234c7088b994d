import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure

import symbounds as sb


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_curve_has_the_right_values():
    ax = sb.plot("hoeffding", n="10..1e6", delta=0.05)
    n, epsilon = ax.get_lines()[0].get_data()
    assert (n[0], n[-1]) == (10, 1e6)
    assert epsilon == pytest.approx(np.sqrt(np.log(40) / (2 * n)))
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_ylabel()) == ("log", "log", r"sufficient $\varepsilon$")


def test_a_narrow_range_is_linear():
    ax = sb.plot("hoeffding", epsilon=np.linspace(0.1, 0.2, 5), delta=0.05)
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_lines()[0].get_ydata()[0]) == ("linear", "linear", 185)


def test_vacuous_values_are_marked_and_those_outside_are_left_out():
    ax = sb.plot("vc-uniform", h=[1, 100], n="10..1e6", delta=0.05, notation={"h": "d"})
    n, epsilon = ax.get_lines()[1].get_data()
    assert (np.isnan(epsilon) == (n < 50)).all()
    assert legend(ax) == ["$d = 1$", "$d = 100$", "vacuous"]
    assert not sb.plot("hoeffding", epsilon="0.1..0.5", delta=0.05).patches


def test_curves_differ_without_colour_on_given_axes():
    ax = Figure().add_subplot()
    size = sb.theorem("blumer").solve("n")
    assert sb.plot([size, size.relax(), "ehrenfeucht"], h="2..100:9", epsilon=0.1, delta=0.01, ax=ax) is ax
    sb.plot("blumer-size", h="2..100:9", epsilon=0.1, delta=0.01, ax=ax)
    assert legend(ax) == [
        "blumer (sufficient)",
        "blumer, relaxed (sufficient)",
        "ehrenfeucht (necessary)",
        "blumer-size",
    ]
    assert len({line.get_marker() for line in ax.get_lines()}) == 4


def test_a_bound_without_values_is_named():
    with pytest.warns(sb.SymboundsWarning, match="ehrenfeucht is not drawn.*delta"):
        assert len(sb.plot(["blumer", "ehrenfeucht"], h="2..100:9", epsilon=0.1, delta=0.05).get_lines()) == 1


@pytest.mark.parametrize(
    "spelling", [r"|\mathcal{H}|", r"\mathrm{KL}(Q\|P)", r"\mathscr{C}_{\text{a b}}", r"\boldsymbol{x}"]
)
def test_any_spelling_is_drawn(spelling, tmp_path):
    mine = sb.bound(rf"{spelling} e^{{-m}} \le \delta", name=r"_$\nosuch$ 5% $")
    (name,) = {x.name for x in mine.free_symbols} - {"m", "delta"}
    ax = sb.plot([mine, mine.subs("delta", "delta/2")], {name: "1..9:3"}, delta=0.5, path=tmp_path / "a.svg")
    assert len(legend(ax)) == 2


def test_a_hostile_symbol_is_drawn(tmp_path):
    x, y = sp.Symbol(r"\nosuch{$%"), sp.Symbol("y")
    assert "nosuch" in sb.plot(sb.bound(y >= x**2), {x: [1, 2]}, unknown=y, path=tmp_path / "a.svg").get_xlabel()


@pytest.mark.parametrize(("suffix", "magic"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_the_command_writes_each_format(run, tmp_path, suffix, magic):
    run("plot", "2*exp(-2*n*epsilon^2) <= delta", "n=1..40", "delta=0.05", "-o", f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("n=1..10 delta=0.05 -o a.gif", ".png"),
        ("n=10 delta=0.05 -o a.png", "a range"),
        ("n=1..1e400 delta=0.05 -o a.png", "1e300"),
        ("n=1..100 delta=0.1..0.5:20 -o a.png", "the limit is 12"),
        ("delta=2..3 n=5 -o a.png", "nothing to draw"),
    ],
)
def test_bad_input(run, tmp_path, arguments, message):
    assert message in run("plot", "hoeffding", *arguments.split(), code=2).stderr
    assert not list(tmp_path.iterdir())


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(sb.SymboundsError, match=r"symbounds\[plot\]"):
        sb.plot("hoeffding", n="1..10", delta=0.05)


def test_matplotlib_is_loaded_late_and_pyplot_never():
    script = (
        "import sys, symbounds as sb; sb.plot, sb.table, sb.compare; assert 'matplotlib' not in sys.modules;"
        "sb.plot('y >= x', x=[1, 2], unknown='y'); assert 'matplotlib.pyplot' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


def test_a_curve_that_changes_sides_is_warned_of():
    with pytest.warns(sb.SymboundsWarning, match="other side"):
        sb.plot(sb.bound("y*(x - 2) >= 1", ["x real", "y real"]), x="0..4:4", unknown="y")
