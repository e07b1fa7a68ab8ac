"""Every example in the docs and the docstrings runs."""

import doctest
import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import emofast

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(emofast.__path__, "emofast.")
    if not re.search(r"\._", module.name)
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:console|python)")], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", "".join(blocks(page, "console")), re.M)
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    for command in ["bash", "-ec", "\n".join(commands)], [sys.executable, "page.py"]:
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


def test_the_reference_has_every_public_name():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.rst"))
    assert set(re.findall(r":: emofast\.(\w+)$", pages, re.M)) == set(emofast.__all__)


def test_the_docstrings_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some save a model or a page
    results = [doctest.testmod(importlib.import_module(name)) for name in ["emofast", *MODULES]]
    assert sum(result.attempted for result in results) > 20
    assert sum(result.failed for result in results) == 0
