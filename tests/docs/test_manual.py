"""Runs every example of the manual: `python` blocks, the commands of `console` blocks, and the notebook."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

import symbounds
from symbounds.cli.main import cli

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_python(code, namespace):
    if ">>>" not in code:
        exec(code, namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, namespace, "example", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed == 0
    namespace.update(test.globs)


def run_console(code):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code.replace("\\\n", ""), re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        if program != "symbounds":
            continue
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code != 2 or "error" in shown, result.output
        for line in shown.splitlines():
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(pattern, result.output), f"{command} does not print {line!r}:\n{result.output}"


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, file_name, code in BLOCK.findall(page.read_text("utf-8")):
        if file_name:
            Path(file_name).write_text(code, encoding="utf-8")
        elif language == "python":
            run_python(code, namespace)
        elif language == "console":
            run_console(code)
        elif language == "py":
            assert any(code in path.read_text("utf-8") for path in (ROOT / "symbounds").rglob("*.py"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`|\$[^$]*\$", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], name


@pytest.mark.slow
def test_the_tutorial_in_a_jupyter_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("assert size.value(point) <= tuned.value(point)"))
    NotebookClient(notebook, kernel_name="python3", timeout=120).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [kind for output in outputs for kind in output.get("data", {})]
    assert shown.count("image/png") == 1
    assert "text/latex" in shown
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.parametrize("name", ["catalogue_page.py", "reference_page.py"])
def test_a_generated_page_is_current(name):
    script = runpy.run_path(str(Path(__file__).with_name(name)))
    assert script["PAGE"].read_text("utf-8") == script["page"](), f"run python tests/docs/{name}"


def test_the_reference_has_every_public_name():
    assert sorted(re.findall(r"^### `(\w+)`$", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.M)) == sorted(
        symbounds.__all__
    )
