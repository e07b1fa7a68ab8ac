"""What holds for every public name: it can be found, and its docstring tells how to use it."""

import ast
import dataclasses
import inspect
import pkgutil
import re
import subprocess
import sys
import typing
from functools import cached_property
from pathlib import Path

import polars as pl
import pytest

import emofast


def walk(module):
    """Each public name below a module, with what it stands for."""
    for name in module.__all__:
        yield f"{module.__name__}.{name}", (value := getattr(module, name))
        if inspect.ismodule(value):
            yield from walk(value)


def is_ours(value):
    return getattr(value, "__module__", "").startswith("emofast")


def members(cls):
    """The public methods and properties that emofast wrote, as functions."""
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        function = member.func if isinstance(member, cached_property) else member
        function = inspect.unwrap(getattr(function, "fget", function))
        is_shown = not name.startswith("_") and ":meta private:" not in (function.__doc__ or "")
        if is_shown and inspect.isfunction(function) and is_ours(function):
            yield name, function, isinstance(member, property | cached_property)


PUBLIC = {"emofast": emofast, **dict(walk(emofast))}
MODULES = {name: value for name, value in PUBLIC.items() if inspect.ismodule(value)}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
CALLS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)} | CLASSES
PROPERTIES = {}
for owner, cls in CLASSES.items():
    for name, function, is_property in members(cls):
        (PROPERTIES if is_property else CALLS)[f"{owner}.{name}"] = function


def sections(value):
    """The sections of a numpydoc docstring, with its opening under ""."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(value.__doc__), flags=re.M)
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def described(value, *titles):
    """The names that have an entry with a description under these titles."""
    text = "\n".join(sections(value).get(title, "") for title in titles)
    entries = re.findall(r"^([*\w][*\w, ]*?)(?: :.*)?\n +\S", text, re.M)
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def shown_fields(cls):
    return [field for field in dataclasses.fields(cls) if field.repr]


def parameters(value):
    if inspect.isclass(value) and not is_ours(inspect.unwrap(value.__init__)):
        is_estimator = hasattr(value, "get_params")
        return set(value().get_params()) if is_estimator else set()
    return set(inspect.signature(value).parameters) - {"self"}


def is_standard_method(value):
    """Whether it is a transformer's `fit`, `transform` or the like: its class has the example."""
    is_method = inspect.isfunction(value) and "." in value.__qualname__
    return is_method and value.__module__.split(".")[1] in ("text", "decomposition")


def faults_of_docstring(value):
    if not value.__doc__:
        yield "no docstring"
        return
    if ">>>" not in sections(value).get("Examples", "") and not is_standard_method(value):
        yield "no example"
    if dataclasses.is_dataclass(value):
        wanted = {field.name for field in shown_fields(value)}
        bases = filter(dataclasses.is_dataclass, value.__mro__)
        found = set().union(*(described(base, "Attributes", "Parameters") for base in bases))
    else:
        wanted, found = parameters(value), described(value, "Parameters", "Other Parameters")
    yield from (f"{name} is not described" for name in sorted(wanted - found))
    yield from (f"{name} is described, but not there" for name in sorted(found - wanted))


def test_every_public_call_describes_its_parameters_and_has_an_example():
    assert {"emofast.score", "emofast.Model.save", "emofast.agreement.Pair"} <= CALLS.keys()
    faults = {name: list(faults_of_docstring(call)) for name, call in CALLS.items()}
    assert {name: found for name, found in faults.items() if found} == {}


def test_every_public_module_and_property_has_a_docstring():
    assert [name for name, value in (MODULES | PROPERTIES).items() if not value.__doc__] == []


def classes_in(annotation):
    if inspect.isclass(annotation) and is_ours(annotation):
        yield annotation
    for inner in typing.get_args(annotation):
        for each in inner if isinstance(inner, list) else [inner]:
            yield from classes_in(each)


def annotations(value):
    if dataclasses.is_dataclass(value):
        hints = typing.get_type_hints(value)
        return [hints[field.name] for field in shown_fields(value)]
    function = value.__init__ if inspect.isclass(value) else value
    return typing.get_type_hints(function, localns={"pl": pl}).values()


def test_every_type_that_a_public_call_takes_or_gives_is_exported():
    used = {
        cls: name
        for name, value in (CALLS | PROPERTIES).items()
        for annotation in annotations(value)
        for cls in classes_in(annotation)
    }
    assert {emofast.Model, emofast.agreement.Histogram} <= used.keys()
    assert {cls: name for cls, name in used.items() if cls not in CLASSES.values()} == {}


@pytest.mark.parametrize("name", MODULES)
def test_dir_and_type_checkers_see_every_name(name):
    module = MODULES[name]
    source = Path(module.__file__)
    source = stub if (stub := source.with_suffix(".pyi")).exists() else source
    tree = ast.parse(source.read_text(encoding="utf-8"))
    names = {getattr(node, "name", None) for node in ast.walk(tree)}
    assert set(module.__all__) <= names & set(dir(module))
    assert not hasattr(module, "no_such_name")


def test_importing_loads_nothing_yet_every_subpackage_is_an_attribute():
    found = pkgutil.iter_modules(emofast.__path__)
    names = [module.name for module in found if not module.name.startswith("_")]
    script = f"""
import sys, emofast
assert not [name for name in sys.modules if name.startswith(("emofast.", "numpy", "pyarrow"))]
emofast.evaluation.evaluate(["joy", "fear"], ["joy", "fear"])
assert not {{"sklearn", "matplotlib", "scipy.stats"}} & sys.modules.keys()
emofast.reports.evaluation.plot_kappa, emofast.reports.agreement.label_shares
assert all(getattr(emofast, name).__name__ == "emofast." + name for name in {names})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
