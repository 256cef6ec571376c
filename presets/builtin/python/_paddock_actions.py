"""The info and pkg actions."""

from __future__ import annotations

import os
import sys
from os import getpid
from types import ModuleType

import _paddock
import _paddock_commands as commands
from _paddock_imports import StandardLibrary


def info() -> None:
    standard = getattr(sys, "stdlib_module_names", ())
    variables = [f"{n} ({type(v).__name__})" for n, v in commands.namespace.items()
                 if n not in commands.first_names and not n.startswith("_") and not isinstance(v, ModuleType)]
    modules = {v.__name__ for n, v in commands.namespace.items() if isinstance(v, ModuleType) and n not in commands.first_names}
    modules |= {n for n in sys.modules if n not in commands.first_modules and standard and n not in standard
                and "." not in n and not n.startswith("_")}
    print("version:", sys.version.split()[0])
    print("environment:", sys.prefix)
    print("variables:", ", ".join(variables))
    print("modules:", ", ".join(sorted(modules)))
    print("pid:", getpid())


def pkg(action: str) -> None:
    with StandardLibrary():
        import importlib
        import shutil
        import site
        import subprocess

    names = _paddock.read("args").splitlines()
    if not names and action in ("add", "rm", "update", "develop"):
        raise ValueError(f"pkg {action} needs the names of packages")
    uv = shutil.which("uv")
    project = ["-r", "requirements.txt"] if os.path.exists("requirements.txt") else ["-e", "."]
    arguments = {
        "add": ["install", *names],
        "rm": ["uninstall", *([] if uv else ["--yes"]), *names],
        "status": ["show", *names] if names else ["list"],
        "update": ["install", "--upgrade", *names],
        "instantiate": ["install", *project],
        "develop": ["install", *(word for name in names for word in ("-e", name))],
    }
    if action == "test":
        command = [sys.executable, "-m", "pytest", *names]
    elif uv:
        command = [uv, "pip", *arguments[action], "--python", sys.executable]
    else:
        command = [sys.executable, "-m", "pip", *arguments[action]]
    status = subprocess.call(command)
    for folder in site.getsitepackages():
        site.addsitedir(folder)  # an editable package is found by a .pth file
    importlib.invalidate_caches()
    if status:
        raise RuntimeError(f"pkg {action} failed with status {status}")
