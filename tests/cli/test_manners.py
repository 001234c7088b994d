import json
import os
import subprocess
import sys
from decimal import Decimal
from unittest import mock

import mpmath
import pytest

import symbounds as sb
from symbounds.cli import main, terminal


def process(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "symbounds", *arguments], timeout=120, **options)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_is_no_refutation_and_loses_no_report(tmp_path, closed_pipe):
    (tmp_path / "draft.tex").write_text(r"\[ 1 < 3 < 2 \]")
    for line in ("audit draft.tex --markdown findings.md", "--help"):
        done = process(*line.split(), cwd=tmp_path, stdout=closed_pipe, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (141, b"")
    assert "proved" in (tmp_path / "findings.md").read_text()


def test_a_usage_error_that_nobody_reads_is_no_refutation(closed_pipe):
    assert process("slove", stderr=closed_pipe).returncode != 1


def test_an_interrupt_is_no_refutation(run):
    with mock.patch("symbounds.cli.inputs.Request.load", side_effect=KeyboardInterrupt):
        assert run("solve", "hoeffding", code=130).stderr == "interrupted.\n"


def test_redirected_output_is_utf8(tmp_path):
    (tmp_path / "é.tex").write_text(r"\[ 1 < 3 < 2 \]")
    done = process("audit", "é.tex", cwd=tmp_path, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "é.tex" in done.stdout.decode("utf-8")


def test_formulas_are_not_expanded_as_file_patterns():
    with mock.patch.multiple(main, cli=mock.DEFAULT, gc=mock.DEFAULT, sys=mock.DEFAULT) as stubs:
        main.main()
    assert stubs["cli"].call_args.kwargs["windows_expand_args"] is False


def test_check_shows_its_proof_on_request(run):
    assert "steps" not in run("check", "log(x) <= x").stdout
    assert "steps" in run("check", "log(x) <= x", "--steps").stdout


def test_a_count_of_six_thousand_digits(run):
    digits = f"{Decimal(2**20000):f}"
    table = sb.table(sb.bound("n >= 2^k"), k=[3, 20000], unknown="n")
    assert table.cells[1][0].value == 2**20000
    assert all(
        digits in text for text in (repr(table), repr(table.cells), table.latex(), table.markdown(), table.csv())
    )
    assert json.loads(run("solve", "n >= 2^k", "k=20000", "--json").stdout)["value"] == digits
    cells = json.loads(run("table", "n >= 2^k", "k=3,20000", "--for", "n", "--json").stdout)["cells"]
    assert [cell["value"] for cell in cells] == [8, digits]


def test_no_result_depends_on_the_users_precision():
    def results():
        size = sb.theorem("hoeffding").solve("epsilon")
        return (
            size.value(n=1000, delta=0.05),
            size.lambdify(log=True)(n=[10**400], delta="1e-400").tolist(),
            sb.table("hoeffding", n="10..1e6:7:log", delta=0.05, digits=12).csv(),
        )

    due = results()
    with mpmath.workdps(3):
        assert results() == due
        assert mpmath.mp.dps == 3
    assert type(due[0]) is mpmath.mpf


@pytest.mark.parametrize("text", ["nan", "inf", "-inf"])
def test_an_mpf_that_is_not_finite_is_bad_input(text):
    with pytest.raises(sb.SymboundsError, match="delta"):
        sb.theorem("hoeffding").solve("n").value(epsilon=0.1, delta=mpmath.mpf(text))


def test_a_long_run_on_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with mock.patch.object(terminal, "time") as clock:
        clock.monotonic.side_effect = [0, 0, 2]
        assert list(terminal.with_progress("abcd", "Counting")) == list("abcd")
    assert "100%" in capsys.readouterr().err
