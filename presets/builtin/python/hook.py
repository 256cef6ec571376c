"""Paddock's hook for Python. docs/presets.md explains the marks.

It runs as a script, because with -c Python 3.13 itself imports from the working directory.
_paddock.py loads the other parts.
"""

import os
import sys

if __name__ == "__main__":
    # As in the plain REPL, the working directory leads the path, and __main__ is empty and has no file.
    if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
        sys.path[0] = ""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = type(sys)("__main__")

support = sys.modules["_paddock"] = type(sys)("_paddock")
with open(os.path.join(os.environ["PADDOCK_HOOK_DIR"], "_paddock.py"), "rb") as file:
    exec(compile(file.read(), "<paddock>", "exec"), vars(support))

support.load("imports").preload_line_editor()
support.load("console").main()
