"""Notices when the user's code imports a library that draws or shows tables, and only then loads the part that adapts it."""

from __future__ import annotations

import sys

import _paddock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# For each module, the part and its function that are given the module once it has loaded.
adapters = {
    "matplotlib": ("pyplot", "choose_backend"),
    "matplotlib.pyplot": ("pyplot", "adapt"),
    "PIL.ImageShow": ("pictures", "adapt_pillow"),
    "pandas": ("pandas", "keep_columns"),
}


def _adapt(name: str, module: object) -> None:
    part, function = adapters[name]
    try:  # noqa: SIM105
        getattr(_paddock.load(part), function)(module)
    except (AttributeError, KeyError, TypeError):
        pass  # A project's file or a mock has the library's name.


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: Any) -> None:
        self._spec, self._loader = spec, spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        _adapt(self._spec.name, module)


class _Finder:
    """Finds what the finders after it would."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in adapters or self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec)  # type: ignore[assignment]
                return spec
        return None


def watch_imports() -> None:
    """Adapts the libraries that are loaded, and the others when they load."""
    sys.meta_path.insert(0, _Finder())
    for name in adapters:
        if name in sys.modules:
            _adapt(name, sys.modules[name])


def may_be_picture(value: object) -> bool:
    """Spares the usual values the loading of the part that finds pictures."""
    return type(value).__module__ != "builtins"


def showing_pictures(display: Callable[[object], object]) -> Callable[[object], None]:
    """Returns a sys.displayhook that sends a value's picture after the text that display prints."""

    def displayhook(value: object) -> None:
        display(value)
        if may_be_picture(value):
            _paddock.load("pictures").show(value)

    return displayhook
