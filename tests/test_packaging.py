"""What a release promises: its public names, and that its dependencies are just those that it imports."""

import ast
import dataclasses
import inspect
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import bounds
from bounds import results

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def signature(function):
    parameters = [it.replace(annotation=it.empty) for it in inspect.signature(function).parameters.values()]
    return str(inspect.Signature([it for it in parameters if it.name != "self"]))


def described(name, thing):
    if inspect.isfunction(thing):
        yield f"{name}{signature(thing)}"
    elif inspect.ismodule(thing):
        for part in sorted(thing.__all__):
            # A SymPy expression takes long to build, and has only its name to promise.
            yield from described(f"{name}.{part}", None if thing is bounds.paper else getattr(thing, part))
    elif inspect.isclass(thing):
        is_data = dataclasses.is_dataclass(thing)
        is_made_by_users = not is_data and name.startswith("bounds.quadratic.")
        fields = [it.name for it in dataclasses.fields(thing)] if is_data else []
        yield name + (f": {' '.join(fields)}" if is_data else signature(thing) if is_made_by_users else "")
        for part in sorted(it for it in vars(thing) if not it.startswith("_") and it not in fields):
            yield from described(f"{name}.{part}", getattr(thing, part))
    else:
        yield name


def test_the_public_names_are_as_listed():
    """A line of tests/public-names.txt may be added, or gain an optional part. Any other change breaks users."""
    parts = {"failure": results.Failure, "lines": results.ProofLine, "best": results.Best, "repairs": results.Repair}
    found = [*described("bounds", bounds)]
    found += [line for name, part in parts.items() for line in described(f"bounds.Result.{name}", part)]
    assert found == (ROOT / "tests/public-names.txt").read_text(encoding="utf-8").splitlines()


def imported():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [it.name for it in node.names]
                yield from (name.partition(".")[0] for name in names)


def test_the_dependencies_are_those_that_are_imported():
    def names(requirements):
        return {re.match(r"[\w-]+", it)[0].lower() for it in requirements}

    owners, project = packages_distributions(), PROJECT["project"]
    used = names(owners[name][0] for name in set(imported()) - {*PACKAGES, *sys.stdlib_module_names})
    assert used - names(project["optional-dependencies"]["dask"]) == names(project["dependencies"])
