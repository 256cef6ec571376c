"""Keeps a project's modules out of the hook's imports, and the hook's out of the project's way.

This part loads first, so it imports only what Python has loaded already.
"""

import builtins
import os
import sys
from _thread import RLock

from _paddock import original_builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_library = os.path.dirname(os.__file__)
_folders = [folder for folder in sys.path
            if (folder.startswith(_library) or os.path.basename(folder) in ("DLLs", "lib-dynload")) and "-packages" not in folder]
_names = getattr(sys, "stdlib_module_names", None) or {
    name.partition(".")[0] for folder in _folders if os.path.isdir(folder) for name in os.listdir(folder)} | {"readline", "msvcrt"}
_find_on_path = sys.modules["_frozen_importlib_external"].PathFinder.find_spec
_lock = RLock()
# The standard modules that the hook has imported, and whose names mean a project's files to the user.
_shadowed: "dict[str, ModuleType]" = {}


def is_library(file: str) -> bool:
    """Whether a file is Python's, an installed package's or the hook's, rather than the user's."""
    return file.startswith((*_folders, "<frozen ", "<paddock>")) or "site-packages" in file or "dist-packages" in file


def _is_foreign(spec: object) -> bool:
    """Whether the spec of a module with a standard name leads outside the standard library."""
    return getattr(spec, "has_location", False) is True and not str(getattr(spec, "origin", "")).startswith(tuple(_folders))


def _take_out(packages: "set[str]") -> "dict[str, ModuleType]":
    if not packages:
        return {}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}


class _MissingModuleGuard:
    """A finder that keeps a project's file from standing in for a standard module that this system lacks."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        spec = _find_on_path(name) if name in _names and name not in sys.builtin_module_names else None
        if spec and _is_foreign(spec) and not is_library(spec.origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


class StandardLibrary:
    """A context in which standard names mean the standard modules, and the builtins are the real ones.

    It must enclose calls too, since the library imports lazily. Afterwards the user's imports
    find what they would have found without the hook.
    """

    depth = 0

    def __enter__(self) -> None:
        _lock.acquire()
        StandardLibrary.depth += 1
        if StandardLibrary.depth > 1:
            return
        present = vars(builtins)
        self.mocks = {name: present[name] for name in ("open", "print", "compile", "__import__")
                      if present.get(name, original_builtins[name]) is not original_builtins[name]}
        present.update({name: original_builtins[name] for name in self.mocks})
        self.path, sys.path = sys.path, [*_folders, *sys.path]
        self.finders, sys.meta_path = sys.meta_path, [_MissingModuleGuard, *sys.meta_path]
        self.projects = _take_out({name for name in _names & sys.modules.keys()
                                   if _is_foreign(getattr(sys.modules[name], "__spec__", None))})
        self.lent = {name for name in _shadowed if name not in sys.modules}
        sys.modules.update({name: _shadowed[name] for name in self.lent})
        self.known = set(sys.modules)

    def __exit__(self, *_: object) -> None:
        try:
            if StandardLibrary.depth == 1:
                sys.path, sys.meta_path = self.path, self.finders
                added = {name for name in ((sys.modules.keys() - self.known) | self.lent) & _names
                         if getattr(getattr(sys.modules.get(name), "__spec__", None), "has_location", False)}
                _shadowed.update(_take_out({name for name in added if name in self.projects or _is_foreign(_find_on_path(name))}))
                sys.modules.update(self.projects)
                vars(builtins).update(self.mocks)
        finally:
            StandardLibrary.depth -= 1
            _lock.release()


def standard(name: str) -> "Any":
    """Imports a top-level module of the standard library."""
    with StandardLibrary():
        return __import__(name)


def loaded(name: str) -> "Any":
    """The standard module of this name if anybody has imported it, or None."""
    module = sys.modules.get(name)
    if module is None or _is_foreign(getattr(module, "__spec__", None)):
        return _shadowed.get(name)
    return module


def preload_line_editor() -> None:
    """Imports what the plain REPL does before it puts the working directory on sys.path."""
    path, sys.path = sys.path, [*_folders, *filter(None, sys.path)]
    try:
        import readline  # noqa: F401
        import rlcompleter  # noqa: F401
    except ImportError:
        pass  # Windows has no readline.
    finally:
        sys.path = path
