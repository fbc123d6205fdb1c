"""Looks up recipes by name, and applies command-line overrides.

A recipe is a frozen dataclass. Each of its scalar fields is a setting that `--set` can override.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import NoneType
from typing import Any, get_args, get_type_hints

import torch
from accelerate import PartialState
from accelerate.utils import parse_flag_from_env

from mpaa_core.errors import LensError

# Each module defines a RECIPES dict.
_RECIPE_MODULES = (
    "mpaa_core.training.recipes",
    "mpaa_core.training.papers.neural.recipes",
    "mpaa_core.training.papers.classical",
    "mpaa_core.training.papers.analyses",
    "mpaa_core.training.papers.hope_speech",
)
_SCALAR_TYPES = (bool, int, float, str, Path)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def load_recipes() -> dict[str, Any]:
    return {
        name: recipe for module in _RECIPE_MODULES for name, recipe in import_module(module).RECIPES.items()
    }


def get_settings(recipe: Any) -> dict[str, Any]:
    """Return the value of each field of `recipe` that `--set` can override."""
    return {name: getattr(recipe, name) for name in _get_setting_types(recipe)}


def configure_recipe(name: str, changes: Mapping[str, str]) -> Any:
    """Return recipe `name` with `changes`, which maps setting names to unparsed values."""
    recipes = load_recipes()
    if name not in recipes:
        raise LensError(f"There is no recipe called {name!r}. Choose from: {', '.join(recipes)}.")
    types = _get_setting_types(recipes[name])
    if unknown := [setting for setting in changes if setting not in types]:
        raise LensError(f"{name} has no setting called {unknown[0]!r}. It has: {', '.join(types)}.")
    return replace(
        recipes[name], **{key: _parse_setting(key, text, types[key]) for key, text in changes.items()}
    )


def run_recipe(
    recipe: Any, source: Path, output_directory: Path, work_directory: Path
) -> dict[str, Any] | None:
    """Run `recipe` and return its metrics. Only the main process keeps its output; others return None."""
    # Accelerate's state is a singleton, and CPU processes form a group only if it is created with `cpu`.
    on_cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()
    if PartialState(cpu=on_cpu).is_main_process:
        return _run_in_directories(recipe, source, output_directory, work_directory)
    with TemporaryDirectory() as discarded_directory:
        _run_in_directories(recipe, source, Path(discarded_directory), work_directory)
    return None


def _run_in_directories(
    recipe: Any, source: Path, output_directory: Path, work_directory: Path
) -> dict[str, Any]:
    work_directory.mkdir(parents=True, exist_ok=True)
    output_directory.mkdir(parents=True, exist_ok=True)
    return recipe.run(source, output_directory, work_directory)


def _get_setting_types(recipe: Any) -> dict[str, type]:
    hints = get_type_hints(type(recipe))
    options = {
        field.name: set(get_args(hints[field.name]) or [hints[field.name]]) for field in fields(recipe)
    }
    return {
        name: kind
        for name, kinds in options.items()
        for kind in _SCALAR_TYPES
        if kinds - {NoneType} == {kind} and not isinstance(getattr(recipe, name), tuple)
    }


def _parse_setting(name: str, text: str, kind: type) -> Any:
    try:
        value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        expected = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise LensError(f"{name} takes {expected}, not {text!r}.") from None
    minimum = int(name in ("epochs", "films", "seeds"))
    if kind in (int, float) and not value >= minimum:
        raise LensError(f"{name} must be at least {minimum}, not {text}.")
    return value
