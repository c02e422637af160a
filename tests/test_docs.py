"""The manual names only pages, headings, files, commands and options that exist."""

import re
from pathlib import Path

import click
import pytest

from edge.cli import main

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
FOLDERS = ("benchmarks", "config", "edge", "native", "release", "tests", "training")
each_page = pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each as a path and a heading, which may be empty."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(command):
    inner = command.commands.values() if isinstance(command, click.Group) else ()
    own = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return own.union(*map(options, inner), {"--help"})


@pytest.fixture(scope="module")
def sources():
    return [path.as_posix() for folder in FOLDERS for path in (ROOT / folder).rglob("*.*")]


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == set()


@each_page
def test_links_lead_somewhere(page):
    assert [(path, at) for path, at in links(page) if not path.exists() or (at and at not in anchors(path))] == []


@each_page
def test_source_files_exist(page, sources):
    named = re.findall(r"`([a-z_/\d]+\.(?:py|pyx|js))`", prose(page))
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in sources)] == []


@each_page
def test_modules_that_are_run_exist(page, sources):
    named = re.findall(r"python -m (benchmarks \w+|(?:tests|training)[\w.]*\w)", page.read_text())
    stems = [ROOT / re.sub("[ .]", "/", name) for name in named]
    assert [stem for stem in stems if not {f"{stem}.py", f"{stem}/__main__.py"} & set(sources)] == []


@each_page
def test_commands_take_their_options(page):
    for name, rest in re.findall(r"(?:^|`|\$ |&& )catwalk ([a-z]+)([^`\n|&#]*)", page.read_text(), re.MULTILINE):
        command = main.get_command(click.Context(main), name)
        assert command, name
        assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= options(command), name
