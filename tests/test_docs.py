"""Everything public is documented, every link leads somewhere, and the examples run."""

import doctest
import pkgutil
import re
import shutil
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import apsw
import pytest

import sketchsql
from sketchsql.cli import COMMANDS, main
from sketchsql.sql.registry import FUNCTIONS

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXT = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
# Commands that install, serve, or take minutes over data that is not in the repository.
NOT_RUN = re.compile(r"\b(pip|npm|node|pytest|datasette|git|venv) |pytest$|sketchsql serve|tools[./]|\.ci/run")
STATED = re.compile(r"(?:#|--) gives (.*)")  # an example's output, in a comment
SHOWN = re.compile(r"# shows (.*)")  # or, after a command, some words of its output
RUN_ELSEWHERE = {
    "cookbook.md": "test_cookbook.py, which checks each recipe's results",
    "django.md": "test_frameworks.py",
    "javascript.md": "js/, which runs the same calls in Node and Chromium",
    **dict.fromkeys(("accuracy.md", "model-card.md", "speed.md"), "by hand: they take minutes, and real ink"),
}


def test_every_function_is_in_the_reference_with_its_arguments():
    for function in FUNCTIONS:
        [written] = set(re.findall(rf"^\| `{function.name}\((.*?)\)` \|", TEXT["sql.md"], re.MULTILINE))
        assert re.findall(r"\w+", written) == function.arguments.split()


def test_every_table_is_documented(db):
    sql = "SELECT name FROM pragma_table_list WHERE name NOT LIKE 'sqlite%' AND type <> 'virtual'"
    assert [name for (name,) in db.execute(sql) if f"`{name}`" not in TEXT["sql.md"] + TEXT["file-format.md"]] == []


def test_every_command_and_option_is_documented(capsys):
    for name in COMMANDS:
        assert f"| `sketchsql {name}" in TEXT["cli.md"]
        with pytest.raises(SystemExit):
            main([name, "--help"])
        options = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
        assert [option for option in options if option not in "".join(TEXT.values())] == []


def test_every_python_name_is_documented():
    methods = [name for name in vars(sketchsql.Sketches) if not name.startswith("_")]
    assert [name for name in sketchsql.__all__ + methods if f"`{name}" not in TEXT["python.md"]] == []


def test_the_examples_in_docstrings_run():
    names = [module.name for module in pkgutil.walk_packages(sketchsql.__path__, "sketchsql.")]
    results = [doctest.testmod(import_module(name)) for name in names if name != "sketchsql.__main__"]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    assert page == "README.md" or f"(docs/{page})" in TEXT["README.md"]
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", TEXT[page]):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def stand_in_icons(folder):
    """For those that the README downloads."""
    folder.mkdir(parents=True)
    for name, path in {"check": "M5 12l5 5l10 -10", "x": "M18 6l-12 12M6 6l12 12", "minus": "M5 12h14"}.items():
        line = f'<path d="{path}" fill="none" stroke="red"/>'
        (folder / f"{name}.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{line}</svg>')


def run_sql(code):
    """The rows of each statement whose output is stated, as they would be stated."""
    given, statement, rows = [], "", []
    with closing(sketchsql.connect("demo.db")) as db:
        for line in code.splitlines(keepends=True):
            if apsw.complete(statement := statement + line):
                rows, statement = db.execute(statement, {"ink": Path("demo.json").read_text()}).fetchall(), ""
            if STATED.search(line):
                given += [" | ".join(str(round(v, 6) if isinstance(v, float) else v) for v in row) for row in rows]
                rows = []
        db.execute(statement)
    return given


def run_commands(lines):
    """A command whose comment says what it shows must print each of those words."""
    script = [f'sketchsql() {{ "{sys.executable}" -m sketchsql "$@"; }}']
    for line in lines:
        command, *shown = SHOWN.split(line)
        if shown:
            script += [f"output=$({command})", 'echo "$output"']
            script += [f'grep -qwF {word} <<< "$output"' for word in re.split(", | and ", shown[0])]
        else:
            script.append(line)
    subprocess.run(["bash", "-euo", "pipefail", "-c", "\n".join(script)], check=True)


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in TEXT[page] and page not in RUN_ELSEWHERE])
def test_examples_run_and_give_what_they_say(page, demo, tmp_path, monkeypatch, capsys):
    """Each page's examples, in order, in a folder where the demo has been run."""
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "work"))
    stand_in_icons(Path("package/icons/outline"))
    Path("examples/web/public").mkdir(parents=True)
    names, ran = {}, 0
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", TEXT[page], re.MULTILINE | re.DOTALL):
        stated, lines = STATED.findall(code), [line for line in code.splitlines() if not NOT_RUN.search(line)]
        if language == "python":
            capsys.readouterr()
            exec(code, names)
            assert not stated or capsys.readouterr().out.splitlines() == stated
        elif language == "sql":
            assert run_sql(code) == stated
        elif language == "sh" and lines and shutil.which("bash"):
            assert not stated, "a command's output is stated with `shows`"
            run_commands(lines)
        else:
            assert not stated and not SHOWN.search(code), "this example states an output that nothing checks"
            continue
        ran += 1
    assert ran, "every example on this page was skipped"
