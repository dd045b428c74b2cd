"""Hands each checked call to its method, and runs MEL, script jobs, deferred calls and timers."""

import inspect
import itertools
import types
from dataclasses import dataclass
from functools import partial

from . import mel, reference
from .reference import Misuse, NotModelled


class Commands:
    """Stands for `maya.cmds`."""

    def __init__(self, maya):
        self._maya = maya

    def __getattr__(self, command):
        if command.startswith("_"):
            raise AttributeError(command)
        return partial(self._call, command)

    def _call(self, command, /, *arguments, **flags):
        flags = reference.checked(command, arguments, flags)
        return self._maya.dispatch(command, arguments, flags)


class Strict(types.ModuleType):
    """A module of Maya's, which names what it lacks."""

    def __init__(self, name, **members):
        super().__init__(name)
        self.__dict__.update(members)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        raise NotModelled(f"{self.__name__}.{name} is not modelled")


@dataclass
class Job:
    trigger: object
    script: object
    parent: str | None


class Base:
    EVENTS = (
        *("NameChanged", "NewSceneOpened", "Redo", "SceneOpened"),
        *("SelectionChanged", "ToolChanged", "UFESelectionChanged", "Undo"),
    )

    def __init__(self, scripts=None):
        self.scripts, self.cmds, self.batch = scripts, Commands(self), False
        self.our_procedures = {file.stem: file for file in scripts.glob("*.mel")} if scripts else {}
        self.calls, self.errors, self.warnings, self.infos = [], [], [], []
        self.jobs, self.timers, self.deferred, self.variables = {}, {}, [], {}
        self.serial, self.running = itertools.count(1), []
        #: MEL procedures and Maya's own runtime commands, by name.
        self.procedures = {"python": self.run_python}

    def modules(self):
        """Returns what to put in `sys.modules`."""
        language = Strict("maya.mel", eval=self.run_mel)
        return {
            "maya": Strict("maya", cmds=self.cmds, mel=language),
            "maya.cmds": self.cmds,
            "maya.mel": language,
        }

    def dispatch(self, command, arguments, flags):
        self.calls.append((command, arguments, flags))
        method = getattr(self, command, None)
        if method is None:
            raise NotModelled(f"{command} is not modelled")
        try:
            return method(*arguments, **flags)
        except TypeError:
            try:
                inspect.signature(method).bind(*arguments, **flags)
            except TypeError as error:
                raise NotModelled(f"{command} is not modelled for this call: {error}") from None
            raise

    def called(self, command):
        """Returns the arguments and the flags of each call of the command so far."""
        return [(arguments, flags) for name, arguments, flags in self.calls if name == command]

    def take_error(self):
        """Returns the one error that was shown. A test fails if it leaves any."""
        (error,), self.errors = self.errors, []
        return error

    def run_python(self, script, *arguments):
        return script(*arguments) if callable(script) else exec(script, {})

    def run_mel(self, text):
        files, result = self.our_procedures, None
        for words in mel.statements(text):
            command, arguments, flags = mel.parse(words, ours={*files, *self.procedures})
            if command in self.procedures:
                result = self.procedures[command](*arguments)
            elif command in files:
                result = self.run_mel(files[command].read_text())
            else:
                result = self.dispatch(command, arguments, flags)
        return result

    def run_as(self, owner, script, *arguments):
        """Runs the script of a job or a control, which must outlive that."""
        self.running.append(owner)
        try:
            self.run_python(script, *arguments)
        finally:
            self.running.pop()

    def fire(self, trigger):
        def run(number):
            if number in self.jobs:
                self.run_as(number, self.jobs[number].script)

        self.deferred += [partial(run, number) for number, job in self.jobs.items() if job.trigger == trigger]

    def idle(self):
        """Lets the timers go off once, and runs whatever waits."""
        for timer in list(self.timers.values()):
            timer()
        for _ in range(10_000):
            if not self.deferred:
                return
            self.run_python(self.deferred.pop(0))
        raise Misuse("Maya never comes to rest")

    def evalDeferred(self, script, lowestPriority=False):
        self.deferred.append(script)

    def scriptJob(self, event=None, nodeDeleted=None, parent=None, exists=None, kill=None, force=False):
        if exists is not None:
            return exists in self.jobs
        if kill is not None:
            if kill in self.running:
                raise Misuse("a job cannot be killed while it runs")
            del self.jobs[kill]
            return None
        if event and event[0] not in self.EVENTS:
            raise NotModelled(f"the event {event[0]} is not modelled")
        trigger, script = event or (("deleted", self.node(nodeDeleted[0]).id), nodeDeleted[1])
        self.jobs[number := next(self.serial)] = Job(trigger, script, parent and self.widget(parent).name)
        return number

    def optionVar(self, query=None, exists=None, remove=None, intValue=None, stringValue=None):
        if query or exists:
            return self.variables.get(query, 0) if query else exists in self.variables
        if remove:
            self.variables.pop(remove, None)
        else:
            self.variables.update([intValue or stringValue])
        return None

    def about(self, batch):
        return self.batch

    def warning(self, text):
        self.warnings.append(text)
