"""Finds a value's PNG or JPEG form, and hands it to Paddock."""

from __future__ import annotations

import sys
from _weakref import ref
from binascii import a2b_base64
from io import BytesIO
from itertools import count

import _paddock
import _paddock_commands as commands
import _paddock_terminal as terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

PNG, JPEG = "image/png", "image/jpeg"
METHODS = {PNG: "_repr_png_", JPEG: "_repr_jpeg_"}
# A picture grows to hold the labels and legends beyond the figure's edge, up to this many times its width or height.
MOST_GROWTH = 3

_numbers = count(1)
# The figure that was drawn last for show or as a value. It is held weakly.
last_figure: Any = None
# The command that has sent figures last, and the identity and the picture's hash of each.
_sender = 0
_sent: set[tuple[int, int]] = set()


def send(data: bytes) -> None:
    """Puts a picture in the output, after what has been printed. A forked child's is dropped."""
    if commands.is_forked():
        return
    name = f"picture-{next(_numbers)}." + ("jpg" if data.startswith(b"\xff\xd8") else "png")
    _paddock.write(name, data)
    terminal.flush()
    _paddock.mark("F;" + name)


def _grown_box(figure: Any) -> object:
    """The box that holds a drawn figure and what lies beyond its edge, or None if its own will do."""
    try:
        drawn = figure.get_tightbbox()
    except TypeError:
        return None  # Before matplotlib 3.6, this needs a renderer.
    own = figure.bbox_inches
    if own.contains(drawn.x0, drawn.y0) and own.contains(drawn.x1, drawn.y1):
        return None
    box = own.union([own, drawn.padded(0.05)])
    return box if box.width < MOST_GROWTH * own.width and box.height < MOST_GROWTH * own.height else None


def draw(figure: Any) -> bytes:
    """A matplotlib figure as a PNG of the figure's own size, resolution and colour."""

    def save(**options: object) -> bytes:
        file = BytesIO()
        figure.savefig(file, format="png", dpi="figure", facecolor=figure.get_facecolor(), transparent=False, **options)
        return file.getvalue()

    data = save()
    box = _grown_box(figure)
    return data if box is None else save(bbox_inches=box)


def is_news(figure: object, data: bytes) -> bool:
    """Notes a figure's picture, and reports whether the running command has yet to send it."""
    global _sender, last_figure
    if _sender != commands.number:
        _sender = commands.number
        _sent.clear()
    last_figure = ref(figure)
    key = id(figure), hash(data)
    known = key in _sent and getattr(figure, "_paddock_sender", None) == _sender  # A new figure can have a dead one's id.
    _sent.add(key)
    vars(figure)["_paddock_sender"] = _sender
    return not known


def _is_figure(value: object) -> bool:
    kind = getattr(sys.modules.get("matplotlib.figure"), "Figure", None)
    return isinstance(kind, type) and issubclass(type(value), kind)


def _call(value: object, method: str, **arguments: object) -> Any:
    """The result of a _repr_ method, without its metadata.

    The method must be the type's, since a mock or a proxy claims to have any, and a class has its instances'.
    """
    if not callable(getattr(type(value), method, None)):
        return None
    result = getattr(value, method)(**arguments)
    return result[0] if isinstance(result, tuple) and result else result


def _decode(data: object) -> bytes | None:
    """Jupyter's convention allows bytes, or text in base64."""
    if isinstance(data, str):
        return a2b_base64(data)
    return bytes(data) if isinstance(data, (bytes, bytearray, memoryview)) else None


def _warn(subject: str, error: Exception) -> None:
    terminal.flush()
    _paddock.show(f"No picture of {subject}: {type(error).__name__}: {error}\n")


def take(bundle: dict[str, object]) -> bytes | None:
    """Removes the pictures from a bundle of forms by media type, and returns the best."""
    forms = [bundle.pop(kind, None) for kind in METHODS]
    try:
        return next(filter(None, map(_decode, forms)), None)
    except ValueError as error:
        _warn("the value", error)
        return None


def find(value: object, kinds: Collection[str] = METHODS, ask_for_bundle: bool = True) -> bytes | None:
    """A value's picture, or None. A method that fails gives a warning, and the next is tried."""

    def from_figure() -> bytes | None:
        data = draw(value)
        return data if is_news(value, data) else None

    def from_bundle() -> bytes | None:
        bundle = _call(value, "_repr_mimebundle_", include=set(kinds), exclude=None) if ask_for_bundle else None
        return take(dict(bundle)) if isinstance(bundle, dict) else None

    sources: list[Any] = [from_bundle, *(lambda kind=kind: _decode(_call(value, METHODS[kind])) for kind in kinds)]
    failure = None
    for source in [from_figure] if _is_figure(value) and PNG in kinds else sources:
        try:
            data: bytes | None = source()
        except Exception as error:
            failure = failure or error
        else:
            if data:
                return data
    if failure and not isinstance(failure, NotImplementedError):
        _warn("this " + type(value).__name__, failure)
    return None


def show(value: object) -> None:
    """Sends a value's picture, if it has one."""
    data = find(value)
    if data:
        send(data)


class _PillowViewer:
    def show(self, image: Any, **_: object) -> bool:
        if image.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
            image = image.convert("RGBA" if image.mode in ("PA", "RGBa") else "RGB")
        file = BytesIO()
        image.save(file, "PNG")
        send(file.getvalue())
        return True


def adapt_pillow(viewers: Any) -> None:
    """Makes Image.show send the image, ahead of the viewers that open a window."""
    viewers.register(_PillowViewer(), 0)


def adapt_display(functions: Any) -> None:
    """Makes IPython's display send pictures in plain Python, where it would only print."""
    original = functions.display

    def display(*values: object, **options: object) -> object:
        result = original(*values, **options)
        if not sys.modules["IPython.core.interactiveshell"].InteractiveShell.initialized():
            for value in values:
                show(value)
        return result

    vars(display)["__wrapped__"], display.__doc__ = original, original.__doc__
    functions.display = display
