"""Makes matplotlib's show send pictures, unless the user has chosen a backend.

A figure that has been shown is closed, so the next drawing call starts a new one and a loop
leaks none. Until then it is still the one that savefig saves.
"""

from __future__ import annotations

import sys
from functools import wraps
from os import environ
from time import sleep
from weakref import WeakKeyDictionary

import _paddock_commands as commands
import _paddock_pictures as pictures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# This is Agg, under a name that tells it from a user's choice of "agg". It also works in a child that is given the settings.
BACKEND = "module://matplotlib.backends.backend_agg"


def _backend(settings: Any) -> object:
    """The backend's name. Reading it in the usual way would make matplotlib choose one."""
    return dict.get(settings, "backend")


def _user_has_chosen(matplotlib: Any) -> bool:
    """Whether the backend is the user's, rather than Debian's default or matplotlib's guess during a start-up file."""
    backend = _backend(matplotlib.rcParams)
    if not isinstance(backend, str):
        return False
    # matplotlib.use turns the fallback off, and a guess also goes into the original settings.
    if environ.get("MPLBACKEND") or not matplotlib.rcParams["backend_fallback"] or backend != _backend(matplotlib.rcParamsOrig):
        return True
    file = matplotlib.matplotlib_fname()
    return file != "/etc/matplotlibrc" and "backend" in matplotlib.rc_params_from_file(file, use_default_template=False)


def choose_backend(matplotlib: Any) -> None:
    """Sets the backend, unless the user has. IPython's start-up files may have put another to use already."""
    if _user_has_chosen(matplotlib):
        return
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    if getattr(pyplot, "_backend_mod", None) and _backend(matplotlib.rcParams) != "agg":
        if hasattr(pyplot.show, "_needmain"):
            return  # %matplotlib has asked for windows.
        pyplot.switch_backend(BACKEND)
    for settings in (matplotlib.rcParams, matplotlib.rcParamsOrig, matplotlib.rcParamsDefault):
        settings["backend"] = BACKEND


def _is_blank(figure: Any) -> bool:
    return len(figure.get_children()) == 1  # That one is the background.


class Pyplot:
    """The methods that take an original function replace it."""

    def __init__(self, pyplot: Any) -> None:
        self.pyplot = pyplot
        self.open_figures = pyplot._pylab_helpers.Gcf
        # The figure that was current when it was shown, until another becomes current.
        self.current: Any = None
        # The hash of each shown figure's picture.
        self.shown: WeakKeyDictionary[Any, int | None] = WeakKeyDictionary()
        # The figures that gcf has started after a show, and the shown figure that each stands for while it is blank.
        self.successors: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    def is_in_charge(self) -> bool:
        return _backend(self.pyplot.rcParams) == BACKEND

    def close_blank_successors(self) -> None:
        """Closes the figures that were only started by a call such as clf or tight_layout after a show."""
        for figure in [figure for figure in self.successors if _is_blank(figure)]:
            shown = self.successors.pop(figure)
            if self.is_active(figure):
                self.current = self.current or shown
            self.open_figures.destroy_fig(figure)

    def is_active(self, figure: Any) -> bool:
        manager = self.open_figures.get_active()
        return manager is not None and manager.canvas.figure is figure

    def send(self, figure: Any, only_if_changed: bool = False) -> None:
        """Closes the figure first, so that one that fails or takes too long does not spoil every later show."""
        if self.is_active(figure) or not self.open_figures.get_active():
            self.current = figure
        self.open_figures.destroy_fig(figure)
        self.successors.pop(figure, None)
        before = self.shown.setdefault(figure, None)
        if commands.is_forked():
            return
        try:
            data = pictures.draw(figure)
        finally:
            figure.stale = False
        self.shown[figure] = hash(data)
        if not (only_if_changed and before == hash(data)) and pictures.is_news(figure, data):
            pictures.send(data)

    def show(self, original: Any, /, *arguments: object, **keywords: object) -> object:
        if not self.is_in_charge():
            pictures.last_figure = None
            result = original(*arguments, **keywords)
            if pictures.last_figure and not self.open_figures.get_active():
                self.current = pictures.last_figure()  # IPython's inline backend has displayed and closed it.
            return result
        self.close_blank_successors()
        managers = self.open_figures.get_all_fig_managers()
        opened = [manager.canvas.figure for manager in sorted(managers, key=lambda manager: manager.num)]
        changed = [figure for figure in self.shown if figure.stale and figure not in opened and not _is_blank(figure)]
        current = self.current or (managers[-1].canvas.figure if managers else None)
        failures = []
        for figure in changed + opened:
            try:
                self.send(figure, only_if_changed=figure in changed)
            except Exception as error:
                failures.append(error)
        self.current = current
        if failures:
            raise failures[0]
        return None

    def show_figure(self, original: Any, /, figure: Any, *arguments: object, **keywords: object) -> None:
        if self.is_in_charge():
            self.close_blank_successors()
            self.send(figure)
        else:
            original(figure, *arguments, **keywords)

    def pause(self, original: Any, /, interval: float) -> None:
        """Only waits. The original would show, and so close, the figure at every frame of an animation."""
        if self.is_in_charge():
            sleep(max(interval, 0))
        else:
            original(interval)

    def set_active(self, original: Any, /, manager: object) -> None:
        self.current = None
        original(manager)

    def gcf(self, original: Any, /) -> object:
        shown = self.current
        if shown is None:
            return original()
        figure = self.pyplot.figure()
        self.successors[figure] = shown
        return figure

    def savefig(self, original: Any, /, *arguments: object, **keywords: object) -> object:
        return (original if self.current is None else self.current.savefig)(*arguments, **keywords)

    def save_figure(self, original: Any, /, figure: Any, *arguments: object, **keywords: object) -> object:
        """Makes gcf().savefig save the shown figure too."""
        if figure in self.successors and _is_blank(figure):
            figure = self.successors[figure]
        return original(figure, *arguments, **keywords)

    def close(self, original: Any, /, fig: Any = None) -> None:
        target = self.current if fig is None else fig
        original(target)
        closes_all = isinstance(target, str) and target == "all"
        for figure in list(self.shown):
            if closes_all or figure is target:
                del self.shown[figure]
        if closes_all or target is self.current:
            self.current = None


def _replace(owner: object, name: str, replacement: Any) -> None:
    """Replaces a function, also where a start-up file has imported it already."""
    original = getattr(owner, name)

    @wraps(original)
    def wrapper(*arguments: object, **keywords: object) -> object:
        return replacement(original, *arguments, **keywords)

    setattr(owner, name, staticmethod(wrapper) if hasattr(original, "__self__") else wrapper)
    for module in ("__main__", "pylab", "matplotlib.pylab"):
        names = getattr(sys.modules.get(module), "__dict__", {})
        if names.get(name) is original:
            names[name] = wrapper


def adapt(pyplot: Any) -> None:
    if not isinstance(_backend(pyplot.rcParams), str) and pyplot.cbook._get_running_interactive_framework() == "headless":
        pyplot.rcParams["backend"] = BACKEND  # pyplot has given up a backend that needs a display.
    adapter = Pyplot(pyplot)
    for name in ("show", "pause", "gcf", "savefig", "close"):
        _replace(pyplot, name, getattr(adapter, name))
    _replace(pyplot.Figure, "show", adapter.show_figure)
    _replace(pyplot.Figure, "savefig", adapter.save_figure)
    _replace(adapter.open_figures, "set_active", adapter.set_active)
