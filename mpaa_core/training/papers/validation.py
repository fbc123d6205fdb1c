"""Validates recipe settings. Each error names the setting, its value and the accepted values."""

from collections.abc import Collection

from mpaa_core.errors import LensError


def require_choice(description: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise LensError(f"Unknown {description} {value!r}. Expected one of: {', '.join(choices)}.")


def require_minimum(recipe: object, minimum: int, *setting_names: str) -> None:
    """Raise LensError if a named setting of `recipe` is below `minimum`. Absent or None settings pass."""
    for name in setting_names:
        if (value := getattr(recipe, name, None)) is not None and value < minimum:
            raise LensError(f"{name} must be at least {minimum}, not {value}.")
