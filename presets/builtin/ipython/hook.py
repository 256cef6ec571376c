"""Paddock's hook for IPython. docs/presets.md explains the marks.

It runs after the profile's start-up files, and takes the place of the shell's
prompt. Code runs as a cell, so magics, Out and the history work as usual.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import types
from pathlib import Path
from typing import Any

from IPython.core import async_helpers, getipython, page

# With -m or plain -c, the working directory would lead sys.path while IPython loads.
START_IPYTHON = "import sys; sys.path[:] = filter(None, sys.path); import IPython"


def use_environment() -> None:
    """If the environment has no ipython command, PATH has given us another's."""
    programs = os.environ.get("PADDOCK_HOOK_PATH")
    python = programs and shutil.which("python", path=programs)
    if not python or os.path.samefile(os.path.dirname(python), os.path.dirname(sys.executable)):
        return
    if os.name == "posix" and subprocess.call([python, "-c", START_IPYTHON], stderr=subprocess.DEVNULL) == 0:
        os.chdir(os.environ["PADDOCK_HOOK_CWD"])
        os.execv(python, [python, "-c", START_IPYTHON + "; IPython.start_ipython()", *sys.argv[1:]])  # It shares the system's packages.
    print(f"IPython is not installed for {python}: add it with pkg in the python preset, or use that preset", flush=True)
    os._exit(1)


def load_support() -> types.ModuleType:
    """Loads _paddock.py without putting its folder on the user's sys.path."""
    module = sys.modules["_paddock"] = types.ModuleType("_paddock")
    with open(os.path.join(os.environ["PADDOCK_HOOK_DIR"], "_paddock.py"), "rb") as file:
        exec(compile(file.read(), "<paddock>", "exec"), vars(module))
    return module


use_environment()
support = load_support()
globals()["__builtins__"] = support.original_builtins  # The functions below do not see the user's mocks.
commands, owners, terminal = support.load("commands"), support.load("owners"), support.load("terminal")
libraries = support.load("libraries")


def recall_history(shell: Any) -> None:
    """Copies the profile's latest history into the session's, which is in memory since what is typed may be a secret."""
    path = Path(shell.profile_dir.location, "history.sqlite")
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(path.as_uri() + "?mode=ro", uri=True)) as saved:
        rows = saved.execute("SELECT source, source_raw FROM history ORDER BY session DESC, line DESC LIMIT 1000").fetchall()
        with shell.history_manager.db as database:
            database.executemany("INSERT INTO history VALUES (0, ?, ?, ?)", [(i, *row) for i, row in enumerate(reversed(rows))])


def shield_from_mocks() -> None:
    """Gives the modules that read, compile and show a cell their own references to the builtins that tests mock."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("IPython.core.", "IPython.terminal.")) or name in ("ast", "codeop"):
            for builtin in ("compile", "open", "print"):
                vars(module).setdefault(builtin, support.original_builtins[builtin])


class Cells:
    """Runs cells so that Ctrl-C strikes their code, and not the shell's bookkeeping around it."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.shell_run_code, shell.run_code = shell.run_code, self.run_code
        self.shell_showtraceback, shell.showtraceback = shell.showtraceback, self.showtraceback
        self.depth = 0  # Magics run cells within cells.

    def run(self, cell: str) -> None:
        if "_oh" not in self.shell.user_ns:
            self.shell.init_user_ns()  # Code has cleared the globals.
        if self.shell.loop_runner is async_helpers._asyncio_runner:
            self.shell.loop_runner = self.run_coroutine
        self.depth = 0
        if self.shell.run_cell(cell, store_history=not cell.startswith("__import__('_paddock')")).success:
            commands.succeed()

    async def run_code(self, code: Any, *arguments: Any, **keywords: Any) -> Any:
        owners.note_code(code)
        self.depth += 1
        try:
            if self.depth == 1:
                commands.enter_code()
            return await self.shell_run_code(code, *arguments, **keywords)
        finally:
            self.depth -= 1
            if self.depth == 0:
                commands.leave_code()

    def run_coroutine(self, coroutine: Any) -> Any:
        if self.depth or not hasattr(async_helpers, "get_asyncio_loop"):
            return async_helpers._asyncio_runner(coroutine)
        return support.load("await").Await(coroutine, async_helpers.get_asyncio_loop()).run(enter_code=False)

    def showtraceback(self, *arguments: Any, **keywords: Any) -> None:
        was_running, debugs = commands.leave_code(), self.shell.call_pdb
        terminal.reopen_streams()
        try:
            if not isinstance(sys.exc_info()[1], (Exception, type(None))):
                self.shell.call_pdb = False  # A debugger must not be the answer to a timeout.
            self.shell_showtraceback(*arguments, **keywords)
        finally:
            self.shell.call_pdb = debugs
        if was_running and self.depth > 1:
            commands.enter_code()


class Pictures:
    """Adds its picture to the forms of a last value or a displayed object, and sends it after the text."""

    KINDS = ("image/png", "image/jpeg")

    def __init__(self, shell: Any) -> None:
        self.shell_format, shell.display_formatter.format = shell.display_formatter.format, self.format
        shell.displayhook.write_format_data = self.sending(shell.displayhook.write_format_data)
        shell.display_pub.publish = self.sending(shell.display_pub.publish)

    def format(self, obj: object, include: Any = None, exclude: Any = None) -> Any:
        forms, metadata = self.shell_format(obj, include=include, exclude=exclude)
        # An object without forms has displayed itself.
        if forms and libraries.may_be_picture(obj) and not any(kind in forms for kind in self.KINDS):
            kinds = [kind for kind in self.KINDS if kind in (include or self.KINDS) and kind not in (exclude or ())]
            data = support.load("pictures").find(obj, kinds, ask_for_bundle=False)  # IPython has asked for it.
            if data:
                forms = {**forms, "image/jpeg" if data.startswith(b"\xff\xd8") else "image/png": data}
        return forms, metadata

    def sending(self, write_text: Any) -> Any:
        def write(data: Any, *arguments: object, **keywords: object) -> None:
            picture = None
            if any(kind in data for kind in self.KINDS):
                data = dict(data)  # The history keeps what is published, and must not keep every picture.
                picture = support.load("pictures").take(data)
            write_text(data, *arguments, **keywords)
            if picture:
                support.load("pictures").send(picture)

        return write


class Prompt:
    def __init__(self, shell: Any) -> None:
        self.shell, self.cells = shell, Cells(shell)
        self.edit, shell.prompt_for_code = shell.prompt_for_code, self.serve
        self.drawn = self.redrawing = False
        if shell.pt_app:
            from prompt_toolkit.history import InMemoryHistory

            shell.debugger_history = InMemoryHistory()
            shell.pt_app.app.after_render += self.after_render
            self.prompt_anew_at_interrupt(shell.pt_app)
            if os.name == "posix":
                self.use_own_streams(shell.pt_app.app)
                shell.pt_app.app.before_render += self.before_render

    @staticmethod
    def prompt_anew_at_interrupt(editor: Any) -> None:
        """Makes Ctrl-C bring a new prompt. IPython would empty the cell in place, which no mark tells of."""
        from prompt_toolkit.filters import has_focus

        def abandon(event: Any) -> None:
            event.app.exit(exception=KeyboardInterrupt())

        editor.key_bindings.add("c-c", filter=has_focus(editor.default_buffer))(abandon)

    @staticmethod
    def use_own_streams(app: Any) -> None:
        """Keeps the line editor working when code closes or redirects the standard streams."""
        from prompt_toolkit.application.current import get_app_session
        from prompt_toolkit.input import create_input
        from prompt_toolkit.output import create_output

        session = get_app_session()
        app.input = session._input = create_input(terminal.open_stream(0, terminal.terminal_input))
        stream = terminal.open_stream(1, support.terminal_output)
        app.output = app.renderer.output = create_output(stream)
        # The debugger's prompt uses this one. If it learns the cursor's row, it paints all rows below at each key.
        session._output = create_output(stream)
        vars(session._output)["enable_cpr"] = False

    def before_render(self, app: Any) -> None:
        """Marks a prompt that is painted again, which would pass for output. The mark is sent along with the paint."""
        self.redrawing = self.drawn
        if self.redrawing:
            app.output.write_raw(support.marked("B"))

    def after_render(self, _: object) -> None:
        if self.redrawing or not self.drawn:
            self.drawn = True
            support.mark("P")

    def read(self) -> str:
        if self.shell.pt_app:
            self.drawn = False
            return str(self.edit())
        prompts = self.shell.prompts  # The user has chosen simple_prompt.
        cell = terminal.read_line("".join(text for _, text in prompts.in_prompt_tokens()))
        while self.shell.check_complete(cell)[0] == "incomplete":
            cell += "\n" + terminal.read_line("".join(text for _, text in prompts.continuation_prompt_tokens()))
        return str(cell)

    def serve(self) -> str:
        """Reads and runs cells until the shell is to exit, which leaves it nothing to run."""
        while self.shell.keep_running:
            try:
                commands.end()
                support.mark("A")
                self.serve_cell()
            except KeyboardInterrupt:
                pass  # A new prompt follows.
        return ""

    def serve_cell(self) -> None:
        support.load("interrupts").reset()
        cell = self.read()
        commands.leave_code()  # The line editor may have left its own handler of SIGINT.
        try:
            if cell.strip() == support.TRIGGER:
                source = commands.begin_eval()
                if source is not None:
                    self.cells.run(source.rstrip("\n"))
            elif cell.strip():
                commands.begin_typed(cell)
                self.cells.run(cell)
        except Exception as error:
            support.show(f"IPython could not run the cell: {error!r}\n")
        if self.shell.keep_running:
            commands.end()
            support.show(self.shell.separate_in)


current: Any = getipython.get_ipython()
current.set_hook("show_in_pager", page.as_hook(page.display_page), 0)  # Help goes to the output.
recall_history(current)
shield_from_mocks()
libraries.watch_imports()
Pictures(current)
Prompt(current)
commands.hello(current.user_ns)
