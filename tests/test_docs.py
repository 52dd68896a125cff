"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cgapp.cli import main
from cgapp.cli.arguments import parser

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]


def examples_of(page):
    """Python blocks and lines that call the command, in order, each with the line that it starts on."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, block.start(2))
        if block[1] == "python":
            yield line, block[2]
        elif block[1] in ("sh", "bash", "shell", ""):
            commands = re.findall(r"^cgapp(?: .*)?$", block[2].replace("\\\n", " "), re.MULTILINE)
            yield from ((line, shlex.split(command, comments=True)[1:]) for command in commands)


def statement_for(page, line, example):
    """A statement that runs a Python block among the page's own names, or a command in a process of its own."""
    if isinstance(example, str):
        source = "\n" * line + example
        return f"exec(compile({source!r}, {str(page)!r}, 'exec'), names)"
    options = parser().parse_args(example)
    # A server, a cluster or the reader's own file cannot be had here; for those, the options must at least exist.
    if options.command == "learn" and options.file.startswith("rats.") and not options.scheduler:
        return f"subprocess.run({[sys.executable, '-m', 'cgapp', *example]!r}, check=True)"
    return ""


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_of(page))], ids=lambda page: page.name)
def test_the_examples_run_in_a_fresh_process_and_an_empty_folder(page, tmp_path):
    statements = [statement_for(page, line, example) for line, example in examples_of(page)]
    program = "\n".join(["import subprocess", "names = {'__name__': '__main__'}", *statements])
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-"], input=program, cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_option_of_the_command_is_in_the_manual(capsys):
    manual = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    for arguments in (["--help"], ["learn", "--help"]):
        with pytest.raises(SystemExit):
            main(arguments)
    options = re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert len(options) > 40
    assert [option for option in options if f"`{option}" not in manual] == []
