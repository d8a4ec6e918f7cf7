"""Recipes, which cross over to Rust as JSON."""

import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._values import PathLike, expanded


def presets() -> dict[str, str]:
    """Each name that `recipe=` takes, with a line about it."""
    return dict(_native.presets())


def resolve(recipe: PathLike | Mapping[str, Any] | None, overrides: Mapping[str, Any]) -> str:
    """The whole recipe, checked, so that nothing depends on a file any more."""
    if isinstance(recipe, Mapping):
        return resolve(None, {**recipe, **overrides})
    base = None if recipe is None else expanded(recipe)
    return _native.resolve_recipe(base, [(key, _as_json(key, value)) for key, value in overrides.items()])


def _as_json(key: str, value: Any) -> str:
    try:
        return json.dumps(value, default=_plain)
    except TypeError:
        raise TypeError(f"{key} is {value!r}; write it as numbers, text, a list or a dict") from None


def _plain(value: Any) -> Any:
    """Takes NumPy's and torch's numbers and arrays, and the containers of configuration libraries."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else list(value)
