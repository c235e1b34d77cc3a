"""Reads the YAML file, and remembers the line of each field for messages."""

import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from bowen.config.cuts import Ending, ending_of
from bowen.config.errors import SettingsError
from bowen.config.files import read_file, read_secret
from bowen.config.schema import FileSection, ProviderEntry, SettingsDocument
from bowen.config.unknown_fields import FREE_PREFIX, unknown_fields
from providers.declared import problems

Place = tuple[str, ...]

_MAX_DEPTH = 6
_JSON_LITERAL = re.compile(r"(?P<bool>true|false)|(?P<int>0|-?[1-9][0-9]{0,17})|(?P<float>-?[0-9]+\.[0-9]+)")


class _Loader(yaml.SafeLoader):
    """A loader that leaves scalars as strings for the schema to convert. YAML would read 010 as 8 and 1:30 as 90."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _loader_for(file: "YamlFile") -> type[_Loader]:
    """A loader in which `!file PATH` stands for that file's text, so that no secret need be in the YAML file."""

    def secret(_: yaml.SafeLoader, node: yaml.Node) -> str:
        return file.secret(str(node.value), f"{file.path}, line {node.start_mark.line + 1}")

    return type("Loader", (_Loader,), {"yaml_constructors": _Loader.yaml_constructors | {"!file": secret}})


class Mistake(NamedTuple):
    """An unknown field or a bad provider entry. `bowen.config.mistakes` decides whether it stops the import."""

    place: Place
    value: Any
    message: str


@dataclass
class YamlFile:
    path: Path | None = None
    blank: bool = False
    read_at: float = field(default_factory=time.time)
    document: SettingsDocument = field(default_factory=SettingsDocument)
    providers: dict[str, ProviderEntry] = field(default_factory=dict)
    bad_providers: dict[str, ProviderEntry] = field(default_factory=dict)  # each without the fields that are wrong
    mistakes: list[Mistake] = field(default_factory=list)
    misspelt: dict[Place, Any] = field(default_factory=dict)  # unknown fields' values, at the place that was meant
    nulls: set[Place] = field(default_factory=set)  # the fields that say `null`, which is not the same as a blank
    ending: Ending = field(default_factory=Ending)
    lines: dict[Place, int] = field(default_factory=dict)

    def line_of(self, place: Place) -> int:
        known = (self.lines[place[:length]] for length in range(len(place), 0, -1) if place[:length] in self.lines)
        return next(known, 1)

    def where(self, place: Place) -> str:
        return f"{self.path}, line {self.line_of(place)}" + (f", {'.'.join(place)}" if place else "")

    def secret(self, name: str, where: str) -> str:
        """Reads a secret from a file named in the YAML. A relative path starts at the YAML file's folder."""
        return read_secret(Path(self.path or "").parent / Path(name).expanduser(), where)


def read_yaml(path: Path | None) -> YamlFile:
    """Reads the file, or raises SettingsError. Bad provider entries and unknown fields go into `mistakes`."""
    file = YamlFile(path)
    if path is None:
        return file
    content = read_file(path).replace("\N{NO-BREAK SPACE}".encode(), b" ")  # common in text pasted from the web
    if not content.strip():  # an empty file may be a failed save, and must not reset every setting
        return YamlFile(path, blank=True)
    data = _load(file, content)
    try:
        file.document = SettingsDocument.model_validate(_without_blanks(data or {}))
    except ValidationError as error:
        raise SettingsError(_problem(file, (), error)) from None
    _note_unknown(file, (), file.document, data)
    written = {str(name).strip(): fields for name, fields in ((data or {}).get("providers") or {}).items()}
    for name, fields in file.document.providers.items():
        if not name.startswith(FREE_PREFIX) or (isinstance(fields, dict) and "kind" in fields):
            _read_provider(file, name, fields, written[name])
    return file


def _read_provider(file: YamlFile, name: str, fields: Any, written: Any) -> None:
    place = ("providers", name)
    try:
        file.providers[name] = ProviderEntry.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        file.mistakes.append(Mistake((*place, *map(str, first["loc"])), first["input"], _problem(file, place, error)))
        if isinstance(fields, dict):
            wrong = {each["loc"][0] for each in error.errors()}
            rest = ProviderEntry.model_validate({key: value for key, value in fields.items() if key not in wrong})
            file.bad_providers[name] = rest
            _note_unknown(file, place, rest, written)
    else:
        _note_unknown(file, place, file.providers[name], written)


def _load(file: YamlFile, content: bytes) -> Any:
    # PyYAML's own messages quote the line, which may hold a password.
    try:
        loader = _loader_for(file)(content)
        _note_lines(file, (), node := loader.get_single_node())
        for provider in _children(node, "providers", None):
            for request in _children(provider, "request"):
                _type_json(request)
        file.ending = ending_of(node)
        data = loader.construct_document(node) if node else None
        _note_nulls(file, (), node)  # after the document is built, which applies `<<` merges to the nodes
        return data
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if error.context_mark and "scanning" in (error.context or "") else error.problem_mark
        problem = "indent with spaces, not tabs" if "'\\t'" in (error.problem or "") else error.problem
        raise SettingsError(f"{file.path}, line {mark.line + 1 if mark else 1}: not valid YAML: {problem}.") from None
    except yaml.YAMLError:
        raise SettingsError(f"{file.path} is not text in UTF-8. Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{file.path} is not YAML that Bowen can read.") from None


def read_declaration(text: str) -> Any:
    """Parses a provider's `request` or `response` by the same rules as the YAML file. Raises ValueError."""
    try:
        # A few aliases can expand to millions of nodes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise ValueError(problems.ALIAS)
        loader = _Loader(text)
        _type_json(node := loader.get_single_node())
        return loader.construct_document(node) if node else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(problems.NOT_YAML % {"line": mark.line + 1 if mark else 1}) from None
    except RecursionError:
        raise ValueError(problems.TOO_DEEP) from None


def _children(node: yaml.Node | None, *path: str | None) -> list[yaml.Node]:
    """Returns the nodes at `path` below `node`. None in the path matches any name."""
    nodes = [node] if node else []
    for name in path:
        mappings = (each for each in nodes if isinstance(each, yaml.MappingNode))
        nodes = [value for each in mappings for key, value in each.value if name in (None, key.value)]
    return nodes


def _type_json(request: yaml.Node | None) -> None:
    """Tags unquoted numbers and booleans in a request's `json`, so that they are not sent as strings."""
    waiting, seen = _children(request, "json"), set()
    while waiting:
        if id(node := waiting.pop()) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.CollectionNode):
            waiting += _children(node, None) if isinstance(node, yaml.MappingNode) else node.value
        elif not getattr(node, "style", None) and (match := _JSON_LITERAL.fullmatch(node.value)):
            node.tag = f"tag:yaml.org,2002:{match.lastgroup}"


def with_numbers(options: dict[str, Any]) -> dict[str, Any]:
    """A provider's options, with the texts that spell a number or a boolean converted."""
    return {
        name: json.loads(value) if isinstance(value, str) and _JSON_LITERAL.fullmatch(value) else value
        for name, value in options.items()
    }


def _note_lines(file: YamlFile, place: Place, node: yaml.Node | None) -> None:
    if isinstance(node, yaml.MappingNode) and len(place) < _MAX_DEPTH:
        for key, value in node.value:
            inner, line = (*place, str(key.value)), key.start_mark.line + 1
            if inner in file.lines:
                raise SettingsError(f"{file.where(inner)}: is set again on line {line}. Keep one of the two.")
            file.lines[inner] = line
            _note_lines(file, inner, value)
    elif isinstance(node, yaml.SequenceNode) and len(place) < _MAX_DEPTH:
        for number, value in enumerate(node.value):
            file.lines[*place, str(number)] = value.start_mark.line + 1
            _note_lines(file, (*place, str(number)), value)


def _note_nulls(file: YamlFile, place: Place, node: yaml.Node | None) -> None:
    if isinstance(node, yaml.ScalarNode) and node.value and node.tag.endswith(":null"):
        file.nulls.add(place)
    elif isinstance(node, yaml.MappingNode) and len(place) < _MAX_DEPTH:
        for name, value in {str(key.value): value for key, value in node.value}.items():
            _note_nulls(file, (*place, name), value)
    elif isinstance(node, yaml.SequenceNode) and len(place) < _MAX_DEPTH:
        for number, value in enumerate(node.value):
            _note_nulls(file, (*place, str(number)), value)


def _without_blanks(data: Any, place: Place = ()) -> Any:
    """Drops the fields that have no value. A provider, team or client with no fields is kept."""
    if place == ("audit", "sinks") and isinstance(data, list):
        return [_without_blanks(each, (*place, str(number))) for number, each in enumerate(data)]
    if not isinstance(data, dict) or len(place) >= _MAX_DEPTH or _is_verbatim(place):
        return data
    # In braces, `name:value` with no space parses as a name with no value. Keep it, so that it is noticed.
    data = {name: "?" if value is None and set(str(name)) & set(":：") else value for name, value in data.items()}
    if place in (("providers",), ("teams",), ("clients",)):
        data = {name: {} if fields is None else fields for name, fields in data.items()}
    return {
        str(name): _without_blanks(value, (*place, name)) for name, value in data.items() if value not in (None, "")
    }


def _is_verbatim(place: Place) -> bool:
    return place[2:] == ("request", "json") or (place[0:1], place[3:]) == (("audit",), ("headers",))


def _problem(file: YamlFile, place: Place, error: ValidationError) -> str:
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] in ("model_type", "dict_type"):
        problem = "expected `name: value` lines here, each with an ASCII colon and a space"
    elif first["type"] in ("int_parsing", "float_parsing"):
        problem = "write a number in digits, with no comma or unit, such as 1000"
    place = (*place, *map(str, first["loc"]))
    if "terms" in place:  # a term can end up as a name, and terms are confidential
        place = place[: place.index("terms") + 2]
    if "headers" in place:  # omit the header's name: with no space after the colon, it includes the secret value
        place = place[: place.index("headers") + 1]
    return f"{file.where(place)}: {problem}."


def _note_unknown(file: YamlFile, place: Place, section: FileSection, written: Any) -> None:
    for unknown in unknown_fields(section, written, place):
        line = file.where((*unknown.parent, unknown.name)).removesuffix(unknown.name)
        message = f"{line}{unknown.shown}: unknown field. {unknown.advice}"
        file.mistakes.append(Mistake((*unknown.parent, unknown.name), unknown.value, message))
        if meant := unknown.as_meant():
            file.misspelt[*unknown.parent, meant[0]] = meant[1]
