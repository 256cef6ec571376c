"""The console of the python preset.

It is the hook's own, so that it works alike on every version and knows when a typed
statement starts. Code runs in __main__.
"""

from __future__ import annotations
import __future__

import builtins
import linecache
import os
import sys
from _ast import Expr, Interactive, PyCF_ALLOW_TOP_LEVEL_AWAIT, PyCF_ONLY_AST
from sys import gettrace, settrace

import _paddock
import _paddock_commands as commands
import _paddock_libraries as libraries
import _paddock_owners as owners
import _paddock_terminal as terminal
from _paddock_imports import StandardLibrary, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, TracebackType
    from typing import Any

CO_COROUTINE = 0x80
FUTURE_FLAGS = sum(getattr(__future__, name).compiler_flag for name in __future__.all_feature_names if name != "nested_scopes")

_first_excepthook = sys.excepthook


def resume_tracing(tracer: Any) -> None:
    """Puts a tracer back. A debugger stops stepping, and keeps its breakpoints."""
    debugger = getattr(tracer, "__self__", None)
    if debugger and hasattr(debugger, "set_continue"):
        debugger.set_continue()
        if not debugger.breaks:
            return
    settrace(tracer)


def prompt_text(name: str, usual: str) -> str:
    try:
        return str(getattr(sys, name))
    except Exception:
        return usual


class Console:
    def __init__(self) -> None:
        self.namespace = vars(sys.modules["__main__"])
        self.count = 0
        # Future statements add to these, for evals and typed lines alike.
        self.flags = PyCF_ALLOW_TOP_LEVEL_AWAIT

    def serve(self) -> None:
        """Runs commands until the input ends. Nothing but SystemExit gets past it."""
        error: BaseException | None = None
        while True:
            try:
                commands.leave_code()
                if error:
                    shown, error = error, None
                    self.show(shown)
                    del shown
                commands.end()
                if not self.serve_command():
                    return
            except SystemExit:
                raise
            except BaseException as raised:
                error = raised

    def serve_command(self) -> bool:
        """Prompts for a command and runs it. It returns False at the end of the input."""
        _paddock.mark("A")
        try:
            parts = self.read_command()
        except EOFError:
            return False
        if parts is not None:
            self.run(parts)
            commands.succeed()
        return True

    def read_command(self) -> list[CodeType] | None:
        """Begins the next command, and returns its code if there is any to run."""
        lines: list[str] = []
        while True:
            try:
                lines.append(terminal.read_line(prompt_text("ps2", "... ") if lines else prompt_text("ps1", ">>> ")))
            except KeyboardInterrupt:
                _paddock.show("\nKeyboardInterrupt\n")
                return None
            text = "\n".join(lines)
            if text == _paddock.TRIGGER:
                terminal.forget_trigger()
                source = commands.begin_eval()
                return None if source is None else self.compile_eval(source)
            if not text.strip():
                return None
            try:
                compiled = self.compile_typed(text)
            except Exception:
                commands.begin_typed(text)
                raise
            if compiled:
                commands.begin_typed(text)
                return [compiled]

    def compile(self, source: Any, name: str, mode: str) -> CodeType:
        compiled: CodeType = compile(source, name, mode, self.flags, dont_inherit=True)
        self.flags |= compiled.co_flags & FUTURE_FLAGS
        return compiled

    def compile_typed(self, text: str) -> CodeType | None:
        """Returns None if the statement is incomplete."""
        with StandardLibrary():
            import codeop

            compiler = codeop.CommandCompiler()
            compiler.compiler.flags |= self.flags
            compiled = compiler(text, "<stdin>", "single")
        if compiled:
            self.flags |= compiled.co_flags & FUTURE_FLAGS
        return compiled

    def compile_eval(self, source: str) -> list[CodeType]:
        """The statements, and then the last expression, whose value is shown."""
        self.count += 1
        name = f"<eval-{self.count}>"
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        tree: Any = compile(source, name, "exec", self.flags | PyCF_ONLY_AST, dont_inherit=True)
        last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], Expr) else []
        parts = [self.compile(tree, name, "exec")] if tree.body else []
        if last:
            parts.append(self.compile(Interactive(last), name, "single"))
        return parts

    def run(self, parts: list[CodeType]) -> None:
        for part in parts:
            owners.note_code(part)
        if any(part.co_flags & CO_COROUTINE for part in parts):
            _paddock.load("await").run(self.run_in_loop(parts))
            return
        for part in parts:
            self.restore_builtins()
            commands.enter_code()
            # This is one line, so that a debugger has no line of the hook to step to.
            _, tracer, _ = eval(part, self.namespace), gettrace(), settrace(None)  # type: ignore[func-returns-value]
            commands.leave_code()
            resume_tracing(tracer)

    async def run_in_loop(self, parts: list[CodeType]) -> None:
        """Runs all of the code in the loop, so that its statements can make the tasks that its last line awaits."""
        for part in parts:
            self.restore_builtins()
            result, tracer, _ = eval(part, self.namespace), gettrace(), settrace(None)  # type: ignore[func-returns-value]
            resume_tracing(tracer)
            if part.co_flags & CO_COROUTINE:
                await result

    def restore_builtins(self) -> None:
        """Once code has cleared the globals, eval would put the hook's copy of the builtins there."""
        self.namespace.setdefault("__builtins__", builtins)

    def run_start_up_file(self, path: str) -> None:
        self.namespace["__file__"] = path
        try:
            with open(path, "rb") as file:
                source = file.read()
            self.run([self.compile(source, path, "exec")])
        except (Exception, KeyboardInterrupt) as error:
            commands.leave_code()
            self.show(error)
        self.namespace.pop("__file__", None)

    def user_frames(self, trace: TracebackType | None) -> TracebackType | None:
        """The part of a traceback that begins with the user's code, without the hook's frames."""
        while trace and trace.tb_frame.f_globals is not self.namespace:
            trace = trace.tb_next
        entry = trace
        while entry and entry.tb_next:
            if entry.tb_next.tb_frame.f_code.co_filename == _paddock.HOOK_FILE:
                entry.tb_next = entry.tb_next.tb_next
            else:
                entry = entry.tb_next
        return trace

    def show(self, error: BaseException) -> None:
        trace = error.__traceback__ = self.user_frames(error.__traceback__)
        vars(sys).update(last_type=type(error), last_value=error, last_exc=error, last_traceback=trace)
        terminal.flush()
        terminal.reopen_streams()
        excepthook = getattr(sys, "excepthook", _first_excepthook)
        # The user's hook may start a debugger or exit, which must not be the answer to a timeout.
        if excepthook not in (_first_excepthook, sys.__excepthook__) and not isinstance(error, KeyboardInterrupt):
            try:
                commands.enter_code()
                excepthook(type(error), error, trace)
                return
            except (Exception, SystemExit):
                pass  # The error is shown in the usual way.
            finally:
                commands.leave_code()
        try:
            with StandardLibrary():
                import traceback

                text = "".join(traceback.format_exception(type(error), error, trace))  # This one reads linecache.
        except Exception:
            text = type(error).__name__ + "\n"
        try:
            sys.stderr.write(text)
        except Exception:
            _paddock.show(text)


def main() -> None:
    sys.argv = [""]
    vars(sys).setdefault("ps1", ">>> ")
    vars(sys).setdefault("ps2", "... ")
    console = Console()
    with StandardLibrary():
        try:  # noqa: SIM105
            getattr(sys, "__interactivehook__", lambda: None)()  # It sets up completion and history.
        except Exception:
            pass  # The console works without them.
    readline = loaded("readline")
    if readline:
        # What is typed here may be a secret, so the history is read and never saved.
        vars(readline).update(write_history_file=lambda *_: None, append_history_file=lambda *_: None)
    libraries.adapters["IPython.core.display_functions"] = ("pictures", "adapt_display")
    libraries.watch_imports()
    path = os.environ.get("PYTHONSTARTUP")
    if path and "BARE" not in _paddock.settings:
        console.run_start_up_file(path)
    sys.displayhook = libraries.showing_pictures(sys.displayhook)
    commands.hello(console.namespace)
    console.serve()
