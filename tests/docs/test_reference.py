"""Holds what the manual names to what the program and the tree have."""

import json
import re
import subprocess
from itertools import chain

import pytest
from manual import BUILD, PAGES, ROOT, code_spans, headings, inline, section

OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def unmix(*arguments, **options):
    return subprocess.check_output([BUILD / "unmix", *arguments], text=True, **options)


def options_in_help(*command):
    """The spellings of each option, such as {"-o", "--output"}."""
    return [set(names.split(",")) for names in re.findall(r"(?m)^  (-\S+)", unmix(*command, "--help"))]


def options_in(spans):
    return set(re.findall(OPTION, " ".join(spans)))


def all_keys(value):
    if isinstance(value, dict):
        return set(value) | all_keys(list(value.values()))
    return set().union(*map(all_keys, value)) if isinstance(value, list) else set()


COMMANDS = re.findall(r"(?m)^  ([a-z]+) ", unmix("--help"))
OPTIONS = {command: options_in_help(command) for command in COMMANDS}
EVERY_OPTION = set().union(*chain(options_in_help(), *OPTIONS.values()))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_section_has_the_options_of_its_command_and_no_others(command):
    documented = options_in(span for span in code_spans(section(f"unmix {command}")) if span.startswith("-"))
    assert [names for names in OPTIONS[command] if not names & (documented | {"--help"})] == []
    assert documented - set().union(*OPTIONS[command]) == set()


@pytest.mark.parametrize("page", PAGES)
def test_every_option_that_is_mentioned_exists(page):
    for span in code_spans(PAGES[page]):
        first = span.removeprefix("unmix ").split()[0]
        if first in COMMANDS:
            assert options_in([span]) <= set().union(*OPTIONS[first]), span
        elif re.match(OPTION, first):
            assert options_in([span]) <= EVERY_OPTION, span


@pytest.mark.parametrize("arguments", ["separate anna.wav ben.wav", "separate --each party.wav", "inspect party.wav"])
def test_every_json_field_is_documented(arguments, desk):
    documented = {span.removesuffix("[]") for span in code_spans(PAGES["docs/command.md"])}
    assert all_keys(json.loads(unmix(*arguments.split(), "--json"))) - documented == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in inline(PAGES[page], "link_open", "image"):
        path, _, anchor = (link.attrGet("href") or link.attrGet("src")).partition("#")
        if path.startswith("https:"):
            continue
        target = ((ROOT / page).parent / path).resolve() if path else ROOT / page
        assert target.exists()
        if anchor:
            titles = headings(PAGES[str(target.relative_to(ROOT))])
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES)
def test_source_files_and_scripts_that_are_named_exist(page):
    for span in code_spans(PAGES[page]):
        name = span.split()[0]
        if name.startswith(("scripts/", "tests/", "docs/", "src/")):
            assert any(ROOT.glob(name)), name
        elif name.endswith((".cpp", ".hpp", ".py")):
            assert any(any(ROOT.glob(f"{folder}/**/{name}")) for folder in ("include", "src", "tests", "docs")), name


def test_the_readme_lists_every_page():
    linked = {link.attrGet("href") for link in inline(PAGES["README.md"], "link_open")}
    assert set(PAGES) - linked == {"README.md"}
