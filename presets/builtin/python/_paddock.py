"""The root of Paddock's Python hooks: settings, marks, and the loader of the other parts.

A part is a file _paddock_NAME.py. Each has a private copy of the builtins, and takes the
functions that it needs when it loads, so that a user's mocks do not reach it.
"""

import builtins
import os
import sys
from marshal import dumps, loads
from os import getpid, replace

TYPE_CHECKING = False  # The typing module is slow to import.
if TYPE_CHECKING:
    from types import CodeType, ModuleType

HOOK_FILE = "<paddock>"
TRIGGER = "#pdk"
# The preset's cancel code. The hook acts on it itself, so that it leaves no trace.
CANCEL = "#pdk cancel\n"

original_builtins = dict(vars(builtins))
# Functions take their builtins from here when they are defined.
_private_builtins = globals()["__builtins__"] = dict(original_builtins)
settings = {name[len("PADDOCK_HOOK_"):]: os.environ.pop(name) for name in list(os.environ) if name.startswith("PADDOCK_HOOK_")}
# Marks reach the terminal wherever the user sends stdout.
terminal_output = os.dup(1)
# Unlike os.write, a file takes UTF-8 whatever the code page of a Windows console.
_terminal = open(terminal_output, "wb", buffering=0, closefd=False)  # noqa: SIM115

_root = sys.modules["_paddock"]
_folder = settings["DIR"] + os.sep
# Byte code suits one version of Python, at one level of optimization.
_cache_suffix = f".{sys.implementation.name}-{sys.hexversion:x}-{sys.flags.optimize}"
_parts: "dict[str, ModuleType]" = {}


def _import(name: str, *arguments: object) -> object:
    """The import statement of the parts, which finds the other parts too."""
    if name == "_paddock":
        return _root
    if name.startswith("_paddock_"):
        return load(name[len("_paddock_"):])
    return original_builtins["__import__"](name, *arguments)


def read(name: str) -> str:
    """The text of a file in the hook's folder."""
    with open(_folder + name, "rb", buffering=0) as file:
        text = file.read().decode()
    return text[1:] if text.startswith("\ufeff") else text


def write(name: str, data: bytes) -> None:
    """Writes a file in the hook's folder."""
    with open(_folder + name, "wb") as file:
        file.write(data)


def _byte_code(name: str) -> "CodeType":
    """Compiles a file of the hook, or takes it from the cache, which belongs to this version of the files."""
    if not settings.get("CACHE"):
        return compile(read(name + ".py"), HOOK_FILE, "exec")
    path = settings["CACHE"] + os.sep + name + _cache_suffix
    try:
        with open(path, "rb", buffering=0) as cached:
            compiled: CodeType = loads(cached.read())
        if type(compiled) is type(read.__code__):
            return compiled
    except (OSError, EOFError, ValueError, TypeError):
        pass  # It is missing or damaged.
    compiled = compile(read(name + ".py"), HOOK_FILE, "exec")
    try:
        draft = f"{path}.{getpid()}"
        with open(draft, "wb") as file:
            file.write(dumps(compiled))
        replace(draft, path)  # Another REPL may be reading it.
    except OSError:
        pass  # The next start compiles it again.
    return compiled


def load(name: str) -> "ModuleType":
    """Loads a part once, without putting its folder on the user's sys.path."""
    if name not in _parts:
        part = type(sys)("_paddock_" + name)
        vars(part)["__builtins__"] = _private_builtins
        compiled = _byte_code(part.__name__)
        if name == "imports":
            exec(compiled, vars(part))
        else:
            with _parts["imports"].StandardLibrary():
                exec(compiled, vars(part))
        _parts[name] = part
    return _parts[name]


def marked(message: str) -> str:
    return settings["OPEN"] + message + settings["CLOSE"]


def show(text: str) -> None:
    """Writes to the terminal itself."""
    data = text.encode(errors="replace")
    while data:
        try:
            written = _terminal.write(data)
        except OSError as error:
            raise SystemExit(f"the hook has lost the terminal: {error}") from None
        if not written:
            os.set_blocking(terminal_output, True)  # The user's code shares this flag.
        data = data[written or 0:]


def mark(message: str) -> None:
    show(marked(message))


def info() -> None:
    load("actions").info()


def pkg(action: str) -> None:
    load("actions").pkg(action)


_private_builtins["__import__"] = _import
load("imports")
