"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from cgapp.cli import main
from cgapp.cli.arguments import parser
from cgapp.data import examples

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


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_of(page))], ids=lambda page: page.name)
def test_the_examples_run_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples.rats().to_csv("rats.csv", index=False)
    names = {}
    for line, example in examples_of(page):
        if isinstance(example, str):
            exec(compile("\n" * line + example, page, "exec"), names)
            continue
        options = parser().parse_args(example)
        # A server, a cluster or the reader's own file cannot be had here; for those, the options must at least exist.
        if options.command == "learn" and options.file.startswith("rats.") and not options.scheduler:
            assert main(example) == 0, example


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
