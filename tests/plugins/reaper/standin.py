"""A strict stand-in for REAPER: Lua 5.4, and a `reaper` table that refuses any wrong call."""

import os
import time
from functools import partial

from lupa.lua54 import LuaRuntime, lua_type

from .calls import calls
from .project import Project
from .signatures import SIGNATURES

CYCLE_SECONDS = 0.05
# This only stops a test that would hang.
MAX_CYCLES = 6000
PACKED_EVENTS = ("MIDI_SetAllEvts",)

_REAPER_TABLE = """
local find = ...
reaper = setmetatable({}, { __index = function(_, name)
  local call = find(name)
  return function(...) return call(...) end
end })
"""


def _from_lua(value, binary):
    if not isinstance(value, str):
        return value
    return value.encode("latin-1") if binary else value.encode("latin-1").decode()


def _to_lua(value):
    return value.encode() if isinstance(value, str) else value


class WrongCallError(Exception):
    pass


class Reaper:
    def __init__(self, folder):
        self.folder = folder
        self.resources = folder / "REAPER"
        self.environment = dict(os.environ)
        self.projects = []
        self.new_tab()
        # What the user changes in the dialogs (None: cancels), and what those first showed.
        self.typed, self.dialog, self.titles = {}, {}, []
        self.alerts, self.console, self.statuses, self.kept = [], [], [], {}
        self.deferred, self.at_exit, self.processes, self.loose_sources = [], [], [], []
        self.lacks, self.refresh_locks, self.clock_seconds = set(), 0, 0.0
        self.calls = calls(self)
        self._wrong_calls = []

    def new_tab(self):
        self.project = Project(self.folder / "Media")
        self.projects.append(self.project)

    def start(self, script):
        """Run a script's main chunk. Each run has a Lua state of its own."""
        self.dialog = {}
        # Lua's strings are bytes. Latin-1 passes any through, and `_checked_call` reads the text.
        lua = LuaRuntime(
            encoding="latin-1",
            source_encoding="utf-8",
            unpack_returned_tuples=True,
            register_eval=False,
        )
        lua.execute(_REAPER_TABLE, lambda name: partial(self._call, name))
        self._run(lambda: lua.execute(script.read_text(encoding="utf-8")))

    def cycle(self, seconds=CYCLE_SECONDS):
        """One turn of REAPER's main loop, which takes `seconds` on its clock."""
        self.clock_seconds += seconds
        due, self.deferred = self.deferred, []
        for function in due:
            self._run(function)
        if not self.deferred:
            self.end_script()

    def run_until(self, condition):
        for _ in range(MAX_CYCLES):
            if condition():
                return
            assert self.deferred, f"the script ended first: {self.alerts}"
            self.cycle()
            time.sleep(CYCLE_SECONDS)
        raise AssertionError("it never happened")

    def finish(self):
        self.run_until(lambda: not self.deferred)

    def run(self, script):
        self.start(script)
        self.finish()

    def end_script(self):
        self.deferred = []
        while self.at_exit:
            self._run(self.at_exit.pop())

    def quit(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _run(self, function):
        try:
            function()
        finally:
            # The script may have caught the error; the test must still see it.
            if self._wrong_calls:
                raise self._wrong_calls.pop(0)
        assert self.refresh_locks == 0
        assert all(project.before_block is None for project in self.projects)

    def _call(self, name, *arguments):
        try:
            return self._checked_call(name, arguments)
        except (WrongCallError, AssertionError, LookupError) as error:
            self._wrong_calls.append(WrongCallError(f"reaper.{name}: {error!r}"))
            raise

    def _checked_call(self, name, arguments):
        if name not in SIGNATURES or name in self.lacks:
            raise WrongCallError("no such function")
        takes, gives = SIGNATURES[name]
        if len(arguments) != len(takes):
            raise WrongCallError(f"takes {len(takes)} arguments, not {len(arguments)}")
        for kind, argument in zip(takes, arguments, strict=True):
            if not self._is_a(kind, argument):
                raise WrongCallError(f"{argument!r} is no {kind}")
        binary = name in PACKED_EVENTS
        arguments = [_from_lua(each, binary) for each in arguments]
        # The project 0 is the one in front.
        result = self.calls[name](
            *(
                self.project if kind == "ReaProject" and argument == 0 else argument
                for kind, argument in zip(takes, arguments, strict=True)
            )
        )
        results = result if isinstance(result, tuple) else (result,) * bool(gives)
        for kind, value in zip(gives, results, strict=True):
            assert value is None or self._is_a(kind, value), f"{value!r} is no {kind}"
        return tuple(_to_lua(value) for value in results)

    def _is_a(self, kind, value):
        """Nothing is coerced, and a pointer must be to something that still exists."""
        match kind:
            case "bool" | "string":
                return type(value) in {"bool": [bool], "string": [str, bytes]}[kind]
            case "double":
                return type(value) in (int, float)
            case "int":
                return type(value) is int
            case "function":
                return lua_type(value) == "function"
            case "void":
                return value is not None
            case "ReaProject" if type(value) is int:
                return value == 0
        return any(value is each for each in self._pointers(kind))

    def _pointers(self, kind):
        contents = [project.content for project in self.projects]
        items = [item for content in contents for item in content.items]
        takes = [item.take for item in items if item.take]
        sources = [take.source for take in takes if take.source] + self.loose_sources
        return {
            "ReaProject": self.projects,
            "MediaTrack": [track for each in contents for track in (each.master, *each.tracks)],
            "MediaItem": items,
            "MediaItem_Take": takes,
            "PCM_source": sources + [source.parent for source in sources if source.parent],
        }[kind]
