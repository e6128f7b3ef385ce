import ast
import inspect
import os
import re
import subprocess
import sys

import pytest
import typer.main

import l1seg
from l1seg import cli as command_line
from tests.helpers import EXAMPLE, ROOT, cli, json_lines, write_files

TEXT = "I like the trains in my country. They are cheap for us."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tag columns.csv --out o", "no 'text' column, only id, essay"),
        ("tag twice.jsonl --out o", "Two documents have the id '007'"),
        ("tag missing --out o", "does not exist"),
        ("tag a.txt --out a.txt", "is an input"),
        ("train one.jsonl --out o", "has only Thai"),
        ("segment a.txt --segments 3", "only 2 sentences; lower --segments"),
        ("segment a.txt --segments 0", "segments cannot be '0'"),
        ("segment a.txt --method topicseg", "give --segments"),
        ("segment a.txt --labels Thai", "choose from learner, published"),
        ("segment empty.txt", "the text is empty"),
        ("identify a.txt --model .", "not a finished l1seg model"),
        ("run job.toml", "did you mean 'protocol'"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, message):
    files = {
        "a.txt": TEXT,
        "empty.txt": "",
        "columns.csv": "id,essay\n1,Hello.",
        "twice.jsonl": '{"id": "007", "text": "Hi."}\n' * 2,
        "one.jsonl": f'{{"l1": "Thai", "text": "{TEXT}"}}\n',
        "job.toml": 'command = "experiment"\ninputs = "a.txt"\nout = "o"\nprotocl = "paper"',
    }
    done = cli(*arguments.split(), status=2, cwd=write_files(tmp_path, files))
    (line,) = (line for line in done.stderr.splitlines() if " read, " not in line)
    assert message in line
    assert done.stdout == ""


def test_json_has_a_line_for_every_document_and_names_cannot_steer_a_terminal(tmp_path):
    write_files(tmp_path, {"a.txt": TEXT, "\x1b[2J.txt": ""})
    failed, judged = json_lines(cli("segment", tmp_path, "--json").stdout)
    assert (failed["status"], failed["segments"]) == ("failed", [])
    assert judged["segments"][0].keys() >= {"start", "end", "label", "confidence"}
    done = cli("segment", tmp_path)
    assert "\x1b" not in done.stdout + done.stderr
    assert "1 read, 0 skipped, 1 failed." in done.stderr


def test_standard_input():
    assert json_lines(cli("segment", "-", "--json", input=TEXT).stdout)[0]["id"] == "stdin"
    record = f'{{"id": "a", "text": "{TEXT}"}}\n'
    assert json_lines(cli("segment", "-", "--json", input=record).stdout)[0]["id"] == "a"


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_json_lines_on_standard_input_are_streamed(end):
    records = "".join(f'{{"text": "{TEXT}", "notes": "{"x" * 9000}"}}{end}' for _ in range(300))
    lines = json_lines(cli("segment", "-", "--json", input=records).stdout)
    assert [line["id"] for line in lines] == [f"stdin.jsonl:{n}" for n in range(1, 301)]


def test_results_can_be_taken_as_they_come(tmp_path):
    taken = []
    assert l1seg.segment([TEXT, TEXT], on_result=taken.append) == []
    assert taken == l1seg.segment([TEXT, TEXT])
    l1seg.segment(TEXT, html=tmp_path / "page.html", on_result=taken.append)
    assert "cheap for us" in re.sub("<.*?>", "", (tmp_path / "page.html").read_text())


def test_a_scheduled_scan_prints_only_what_is_new(tmp_path):
    first, again = (cli("run", ROOT / "jobs/scan.toml", "--out", tmp_path) for _ in range(2))
    assert f"{tmp_path}/index.html" in first.stdout
    assert "0 failed" in first.stderr
    assert again.stdout + again.stderr == ""


def test_each_command_has_its_functions_options_and_each_is_documented():
    only_in_python = {"on_result", "detectors", "segmenter", "parameters"}
    for name, command in typer.main.get_command(command_line.app).commands.items():
        function = getattr(l1seg, name)
        options = set(inspect.signature(function).parameters)
        assert name in dir(l1seg)
        assert ">>> " in function.__doc__, name
        assert options <= set(re.findall(r"\w+", function.__doc__)), name
        if name != "run":
            assert {p.name for p in command.params} - {"as_json"} == options - only_in_python


def test_help_loads_nothing_heavy():
    code = "import sys, l1seg.cli; print({'numpy', 'dask', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("arguments", ["segment a.txt", "scan a.txt --out report"])
def test_a_small_job_loads_nothing_that_it_does_not_use(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "l1seg", *arguments.split()]
    done = subprocess.run(command, cwd=write_files(tmp_path, {"a.txt": TEXT}), capture_output=True)
    imported = set(re.findall(r"\| +(\w+)\.", done.stderr.decode()))
    assert "numpy" in imported
    assert not imported & {"pandas", "spacy", "dask", "sklearn", "matplotlib"}


def test_imports_point_down_the_layout():
    order = re.findall(r"^\| `(\w+)[/.]", (ROOT / "docs/architecture.md").read_text(), re.M)
    for path in (ROOT / "l1seg").rglob("*.py"):
        layer = path.relative_to(ROOT / "l1seg").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())) if layer[0] != "_" else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                package, _, rest = (getattr(node, "module", None) or node.names[0].name).partition(
                    "."
                )
                assert layer == "pipelines" or package not in ("dask", "distributed"), path
                if package == "l1seg" and rest:
                    assert order.index(rest.split(".")[0]) >= order.index(layer), path


def test_the_manuals_python_examples_run(tmp_path):
    pytest.importorskip("kenlm")
    os.symlink(EXAMPLE / "essays.jsonl.gz", tmp_path / "essays.jsonl.gz")
    os.symlink(EXAMPLE / "generated-mixed.txt", tmp_path / "text.txt")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    assert len(examples) >= 4
    (tmp_path / "examples.py").write_text("\n".join(examples))  # no main guard, as users write
    subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, check=True, capture_output=True)


def test_the_manuals_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
