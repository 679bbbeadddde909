"""Let a command take a group of options as one object."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple

Command = Callable[..., None]


class Group(NamedTuple):
    """`options` has the annotated type of each argument of `build`. One not given is left out."""

    build: Callable[..., object]
    options: Mapping[str, Any]


def grouped(**groups: Group) -> Callable[[Command], Command]:
    """Typer sees each of these parameters as its group's options, and the command gets it built."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            for name, (build, options) in groups.items():
                values = {option: given.pop(f"{name}_{option}") for option in options}
                given[name] = build(
                    **{n: value for n, value in values.items() if value is not None}
                )
            command(**given)

        parameters = []
        for own in inspect.signature(command).parameters.values():
            if own.name not in groups:
                parameters.append(own)
                continue
            parameters += [
                own.replace(name=f"{own.name}_{option}", annotation=annotation, default=None)
                for option, annotation in groups[own.name].options.items()
            ]
        return _taking(run, parameters)

    return decorate


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_settings(options: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Adds options that the command reads from its context, where each is None unless given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            command(**{name: value for name, value in given.items() if name not in options})

        kind = inspect.Parameter.KEYWORD_ONLY
        added = (inspect.Parameter(n, kind, default=None, annotation=a) for n, a in options.items())
        return _taking(run, [*inspect.signature(command).parameters.values(), *added])

    return decorate


def _taking(run: Command, parameters: Sequence[inspect.Parameter]) -> Command:
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {own.name: own.annotation for own in parameters}
    return run
