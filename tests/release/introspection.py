"""Prints the public Python names, commands and tasks as JSON. It runs in `bowen shell`, of any release."""

import argparse
import dataclasses
import enum
import importlib
import inspect
import json
from importlib.metadata import distribution

from django.core.management import get_commands, load_command_class

from bowen.plugin import Outcome, ProviderError
from bowen.serving.celery import app

offers, requires = {}, {}


def describe_call(subject, function):
    offered, required = ["async" if inspect.iscoroutinefunction(function) else "sync"], []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            offered.append(each.kind.description)
            continue
        offered += [f"position {position}: {each.name}"] if each.kind != each.KEYWORD_ONLY else []
        offered += [f"keyword {each.name}"] if each.kind != each.POSITIONAL_ONLY else []
        required += [each.name] if each.default is each.empty else []
    offers[f"python {subject}()"], requires[f"python {subject}()"] = offered, required


def describe_class(subject, kind):
    if issubclass(kind, enum.Enum):
        offers[f"python {subject}"] = [f"{name} = {each.value}" for name, each in kind.__members__.items()]
        return
    own = [base for base in kind.__mro__ if base.__module__ != "builtins"]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    names = {name for name in names if not name.startswith("_") or name in ("__enter__", "__exit__")}
    if kind is ProviderError:  # its constructor sets its members
        names |= set(vars(ProviderError(Outcome.OUTAGE, "")))
    traits = []
    if dataclasses.is_dataclass(kind):
        traits = ["is a dataclass"] + ([] if kind.__dataclass_params__.frozen else ["is mutable"])
    offers[f"python {subject}"] = [*names, *traits]
    describe_call(subject, kind)
    for name in names:
        if inspect.isroutine(member := getattr(kind, name, None)):
            describe_call(f"{subject}.{name}", member)


def describe_module(name):
    module = importlib.import_module(name)
    offers[f"python {name}"] = module.__all__
    for member in module.__all__:
        value = getattr(module, member)
        if inspect.isclass(value):
            describe_class(f"{name}.{member}", value)
        elif inspect.isfunction(value):
            describe_call(f"{name}.{member}", value)


def describe_command(name):
    offered, required = [], []
    for action in load_command_class("bowen", name).create_parser("bowen", name)._actions:
        if action.help == argparse.SUPPRESS:
            continue
        counts = {None: (1,), "?": (0, 1), "*": (0, 1, "many"), "+": (1, "many")}.get(action.nargs, (action.nargs,))
        for flag in action.option_strings or [f"<{action.dest}>"]:
            offered += [f"{flag} takes {count}" for count in counts]
            offered += [f"{flag} {choice}" for choice in action.choices or ()]
            required += [flag] if action.required and 0 not in counts else []
    offers[f"command {name}"], requires[f"command {name}"] = offered, required


for module_name in ("bowen.plugin", "tavily_mcp", "tavily_mcp"):
    describe_module(module_name)
for command, owner in get_commands().items():
    if owner == "bowen":
        describe_command(command)
app.loader.import_default_modules()
offers["celery tasks"] = [name for name in app.tasks if name.startswith("bowen.")]
scripts = distribution("bowen").entry_points.select(group="console_scripts")
offers["console scripts"] = [script.name for script in scripts if callable(script.load())]
offers["python deployment"] = [
    f"{module}:{name}"
    for module, name in (
        ("bowen.asgi", "application"),
        ("bowen.serving.celery", "app"),
        ("bowen.settings", "DATABASES"),
    )
    if hasattr(importlib.import_module(module), name)
]
print(json.dumps({"offers": offers, "requires": requires}))
