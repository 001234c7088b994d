import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

import symbounds as sb
from symbounds.cli.main import COMMANDS, cli

EXAMPLE = "solve vc-uniform --for n h=10 epsilon=0.1 delta=0.05"


def run(line):
    return CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)


def modules_loaded_by(line):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import symbounds.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, *shlex.split(line)], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_the_main_job():
    result = run(EXAMPLE)
    assert result.exit_code == 0
    for part in ("Uniform convergence", "LambertW", "2*n >= h", "89880 is sufficient"):
        assert part in result.stdout


def test_heavy_libraries_load_only_when_needed():
    assert modules_loaded_by(EXAMPLE).isdisjoint({"z3", "scipy", "numpy", "matplotlib"})
    assert "sympy" not in modules_loaded_by("--help")


def test_json():
    fields = json.loads(run(f"{EXAMPLE} --json").stdout)
    assert (fields["value"], fields["guarantee"], fields["variable"]) == (89880, "sufficient", "n")
    real = json.loads(run("solve hoeffding epsilon=0.1 n=500000 --json").stdout)
    assert real["value"] == "2.27096773062948e-4343"
    assert {row["name"] for row in json.loads(run("list --json").stdout)["theorems"]} == {t.name for t in sb.theorems()}
    assert json.loads(run("show eq-3.6 --json").stdout)["theorems"][0]["corrections"][0]["printed"]


def test_a_printed_real_is_on_the_safe_side():
    # The threshold is sqrt(ln(40)/2000) = 0.042947.
    assert "epsilon >= 0.043" in run("solve hoeffding n=1000 delta=0.05 --digits 3").stdout


def test_some_values_leave_a_formula():
    fields = json.loads(run("solve hoeffding --for n delta=0.05 --json").stdout)
    assert (fields["value"], fields["expr"]) == (None, "ln(40)/(2*epsilon^2)")


def test_a_value_may_be_a_formula():
    assert "n >= 89880" in run("solve vc-uniform --for n h=2*w w=5 eps=0.1 delta=0.05").stdout


def test_latex_alone_goes_to_stdout():
    result = run("solve '2*exp(-2*n*epsilon^2) <= delta' --for epsilon --latex")
    assert result.stdout == "\\varepsilon \\ge \\sqrt{\\frac{\\ln(2/\\delta)}{2n}}\n"
    assert "read as" in result.stderr


def test_a_lower_bound_says_necessary():
    assert "n >= 125 is necessary" in run("solve simon h=4 epsilon=0.01").stdout


def test_an_assumption_narrows_an_entry():
    assert "n >= 1000 is" in run("solve hoeffding epsilon=0.1 delta=0.05 --assume 'n >= 1000'").stdout


def test_a_warning_goes_to_stderr():
    result = run("solve hoeffding n=1 epsilon=0.1")
    assert result.exit_code == 0
    assert result.stderr.startswith("warning: the result is vacuous")


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("check '(1+1/x)^x < e' --assume 'x > 0'", 0),
        ("check '-log(x) <= 1'", 1),
        ("check 'h*n = O(h+n)' --limit 'h -> oo, n -> oo'", 1),
        ("check 'P(X > 1) <= 1/2'", 3),
        ("check 'x > 0' --assume 'x > 2' --assume 'x < 1'", 2),
    ],
)
def test_exit_codes_of_check(line, code):
    assert run(line).exit_code == code


def test_order():
    fields = json.loads(run("order 'sqrt(n+1) - sqrt(n)' --limit 'n -> oo' --json").stdout)
    assert (fields["order"], fields["leading"]) == ("Theta(1/sqrt(n))", "1/(2*sqrt(n))")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve vc-unifrom --for n", "Did you mean vc-uniform"),
        ("show 4.14", "thm-4.14"),
        ("solve vc-uniform --for n h=10 epsilno=0.1", "Did you mean epsilon"),
        ("solve hoeffding --for n epsilon=0.1 delta=5", "pass delta=0.05"),
        ("solve hoeffding --for n epsilon=nan delta=0.05", "epsilon"),
        ("solve hoeffding --for n epsilon=-1", "outside"),
        ("solve vc-uniform --for n h=2.5 epsilon=0.1 delta=0.05", "whole number"),
        ("solve hoeffding --for h", "has no h"),
        ("solve hoeffding --for n n=3", "solved for"),
        ("solve hoeffding --for n eps=0.1 epsilon=0.2", "twice"),
        ("solve hoeffding epsilon=0.1", "--for"),
        ("solve hoeffding --for n epsilon", "NAME=VALUE"),
        ("solve hoeffding --for epsilon n=9 delta=0.1 --digits 0", "digits"),
        ("solve '2*exp(-n <= delta' --for n", "^"),
        ("""solve '__import__("os").system("true") <= n' --for n""", "error"),
        ("solve 'n + 1' --for n", "inequality"),
        ("solve '1/n <= 0' --for n", "no n"),
        ("solve vc-uniform --for h n=10 epsilon=0.1 delta=0.05", "no h"),
        ("solve 'n >= 9**9**9**9' --for n", "limit"),
        ("solve 'n >= factorial(10**12)' --for n", "limit"),
        ("solve 'n >= x' --for n x=9**9**9**9", "limit"),
        ("solve finite-uniform --for C n=10**9 epsilon=0.1 delta=0.05", "limit"),
        (f"solve 'n >= {'(' * 500}1{')' * 500}' --for n", "limit"),
        (f"solve 'n >= {'1+' * 20000}1' --for n", "limit"),
        ("solve blumer --for n --class half-spacs", "half-spaces"),
        ("order vc-unifrom --limit 'n -> oo'", "Did you mean"),
        ("check 'n = O(n)'", "needs a limit"),
        ("solve vc-uniform --for n --assume 'h > 2*n'", "contradict"),
        ("slove", "Did you mean solve"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input(line, cause):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(name):
    assert f"symbounds {name}" in run(f"{name} --help").stdout.partition("Examples:")[2]


def test_version():
    assert run("--version").stdout == f"symbounds {sb.__version__}\n"


def test_the_name_of_a_sum_is_shown():
    assert "total for Sum(c_i^2, (i, 1, n))" in run(r"solve 't \ge 1/\sum_{i=1}^n c_i^2' --for t").stdout


@pytest.mark.parametrize(
    ("formula", "words", "due"),
    [
        ("R_T <= 1/eta + eta*T", "--hypothesis 'The rate is $\\eta$.'", r"Here $\eta = 1 / \sqrt{T}$."),
        ("R_T <= 1/eta + exp(eta)*T", "--conclusion 'Hedge with rate eta has'", r"Here $\eta$ is chosen"),
    ],
)
def test_words_that_name_an_optimised_parameter_say_its_value(formula, words, due):
    assert due in run(f"export '{formula}' --optimize eta {words}").stdout


@pytest.mark.parametrize(
    ("line", "code", "expected"),
    [
        ("solve 'l/(8*n) + 1/l <= epsilon' --for n --optimize l", 0, "read as      1/l + l/(8*n) <= epsilon"),
        ("solve 'l/n + ln(1/delta)/l <= epsilon' --for epsilon --optimize l --grid 'max(1,2),4'", 0, "ln(2/delta)"),
        ("solve vc-uniform --for n --near 'h = max(1,10), epsilon=0.1 delta = 0.05'", 0, "17.6*h"),
        ("solve hoeffding n=10 delta=0.05 --digits 100001", 2, "not 100001"),
        ("solve hoeffding n=10 epsilon=0.1 delta=0.05", 2, "every symbol has a value"),
        ("solve hoeffding --for n --notation n=m", 0, "--notation has no effect"),
        ("solve hoeffding --for n --optimize ''", 2, "--optimize needs a value"),
        ("solve -h", 0, "Examples"),
        # 2*sqrt(18) = 8.48528
        ("optimize 'b*x + a/x' --over x a=2*b b=3", 0, "8.48528"),
        ("optimize 'b*x + a/x' --over x a=6 b=3 --latex", 0, "% 8.48528"),
        ("optimize 'b*x + a/x' --over x a=2 c=3 --assume 'b < c'", 0, "0 < b < 3"),
        ("optimize x --over x", 0, "0, approached at x = 0"),
        ("order 'n^a + n' --limit 'n -> oo' a=2*b --assume 'a > 1'", 0, "Theta(n^(2*b))"),
        ("order 'k*n' --limit 'n -> oo' k=2 --assume 'n <= k'", 2, "cannot be reached"),
        ("order 'a*n' --limit 'n -> oo' a=2 --assume 'a > 3'", 2, "contradict"),
        (r"order '\sqrt{a^2} n + 1 \text{ for } a < 0' --limit 'n -> oo'", 0, "leading term -n*a"),
        ("optimize 'x + a/x' --over x a=x", 2, "cannot use x"),
        ("optimize 'ln(N)/eta + eta*T' --over eta N=1 T=3", 0, "0, approached at eta = 0"),
        ("solve hoeffding 'epsilon<=0.1' delta=0.05", 2, "--assume"),
        ("compare 'R <= sqrt(a/n)' 'R <= 2*sqrt(a/n)'", 2, "two ways"),
        ("export hoeffding delta=0.05 --for n,epsilon", 0, r"n \ge \frac{\ln 40}{2\varepsilon^2}"),
        ("export hoeffding --bib -", 2, "cannot go to stdout"),
        ("audit paper.tex --latex --json", 2, "--latex needs a value"),
        ("table hoeffding n=1,2 delta=0.05 --latex --format csv", 2, "different things"),
    ],
)
def test_no_argument_is_misread_or_dropped_in_silence(line, code, expected):
    result = run(line)
    assert result.exit_code == code
    assert expected in result.output


def test_nothing_is_written_if_one_output_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.tex").mkdir()
    assert run("export hoeffding -o folder.tex --bib works.bib").exit_code == 2
    assert run("export hoeffding -o -dash.tex").exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"folder.tex", "-dash.tex"}


def test_a_read_only_file_is_left_alone(tmp_path, monkeypatch):
    (path := tmp_path / "sizes.csv").write_text("kept")
    monkeypatch.setattr("os.access", lambda name, mode: name != str(path))
    assert "read-only" in run(f"table hoeffding n=1,2 delta=0.05 -o '{path}'").stderr
    assert path.read_text() == "kept"


def test_a_slip_in_an_exported_lemma_is_found(tmp_path):
    text = run("export 'l/(8*n) + ln(1/delta)/l <= epsilon' --optimize l --for n --steps").stdout
    assert text.count("We start from") == 1
    size = r"\begin{equation}\label{eq:bound:n}"
    text = text.replace(size, f"% symbounds: implies eq:bound\n{size}")
    for written, code in ((text, 0), (text.replace(r"{2\varepsilon^2}", r"{4\varepsilon^2}"), 1)):
        (path := tmp_path / "lemma.tex").write_text(written)
        assert run(f"audit '{path}' --strict").exit_code == code


def test_an_order_takes_a_notation_as_other_results_do():
    assert sb.order("n*ln(n) + 1", "n -> oo").latex({"n": "m"}, log="log") == r"\Theta\left(m\log m\right)"
