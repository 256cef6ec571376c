"""Keeps pandas from dropping a table's columns at the terminal's edge."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIT_TERMINAL = 0  # the default of display.max_columns
USUAL_WIDTH = 80  # the default of display.width
MOST_COLUMNS = 200


def keep_columns(pandas: Any) -> None:
    """Makes a wide table wrap at the terminal's width, unless a start-up file has set a limit."""
    if pandas.get_option("display.max_columns") != FIT_TERMINAL:
        return
    pandas.set_option("display.max_columns", MOST_COLUMNS)
    if pandas.get_option("display.width") == USUAL_WIDTH:
        pandas.set_option("display.width", None)
