"""Compares two surfaces, and names each change that could break a program written against the older."""

import math

_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")


def breaking_changes(old, new):
    return list(_Comparison(old, new).changes())


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def changes(self):
        rules = {"offers": _lost, "requires": _demanded, "inputs": self._input, "outputs": self._output}
        for part, rule in rules.items():
            for subject, before in self.old[part].items():
                if subject in self.new[part]:
                    yield from rule(before, self.new[part][subject], subject)
                else:
                    yield f"{subject}: is gone"

    def _input(self, before, after, where):
        """All that the old schema took, the new one must take."""
        choices = _alternatives(after, self.new)
        for old in _alternatives(before, self.old):
            found = [list(self._narrowed(old, new, where)) for new in choices if _includes(new, old)]
            yield from min(found, key=len, default=[f"{where}: does not take {old.get('type', 'every type')}"])

    def _narrowed(self, old, new, where):
        for word in _UPPER_BOUNDS:
            if new.get(word, math.inf) < old.get(word, math.inf):
                yield f"{where}: {word} fell to {new[word]}"
        for word in _LOWER_BOUNDS:
            if new.get(word, -math.inf) > old.get(word, -math.inf):
                yield f"{where}: {word} rose to {new[word]}"
        for word in ("pattern", "format", "multipleOf", "uniqueItems", "readOnly"):
            if new.get(word) and new[word] != old.get(word):
                yield f"{where}: has the new {word} {new[word]}"
        if "enum" in new and "enum" not in old:
            yield f"{where}: takes only {new['enum']}"
        if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
            yield f"{where}: refuses unknown fields"
        # One schema describes both a request and its reply, and a read-only field is required only in the reply.
        required = [name for name in new.get("required", ()) if not new["properties"][name].get("readOnly")]
        yield from _demanded(old.get("required", ()), required, where)
        yield from _members(old, new, where, self._input)

    def _output(self, before, after, where):
        """The new schema must promise all that the old one did, and no value of another type."""
        olds, news = _alternatives(before, self.old), _alternatives(after, self.new)
        for new in news:
            if not any(_includes(old, new) for old in olds):
                yield f"{where}: may be {new.get('type', 'of any type')}"
        for old in olds:
            found = [list(self._withdrawn(old, new, where)) for new in news if _includes(old, new)]
            yield from min(found, key=len, default=[])

    def _withdrawn(self, old, new, where):
        for name in old.get("required", ()):
            if name not in new.get("required", ()):
                yield f"{where}.{name}: may be missing"
        yield from _members(old, new, where, self._output)


def _members(old, new, where, compare):
    if "enum" in new:
        yield from _lost(old.get("enum", ()), new["enum"], where)
    for name, field in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from compare(field, new["properties"][name], f"{where}.{name}")
        else:
            yield f"{where}.{name}: is gone"
    for word in ("items", "additionalProperties"):
        if isinstance(old.get(word), dict) and isinstance(new.get(word, {}), dict):
            yield from compare(old[word], new.get(word, {}), f"{where}[]")


def _lost(before, after, where):
    return [f"{where}: lost {fact!r}" for fact in before if fact not in after]


def _demanded(before, after, where):
    return [f"{where}: requires {name}" for name in after if name not in before]


def _alternatives(schema, surface):
    """The schema as a list of plain ones, each with at most one type and no reference at its top."""
    rest = dict(schema)
    if reference := rest.pop("$ref", None):
        return _alternatives(surface["components"][reference.rpartition("/")[2]] | rest, surface)
    for word in ("anyOf", "oneOf", "allOf"):
        if choices := rest.pop(word, None):
            assert word != "allOf" or len(choices) == 1, "allOf is understood only as a wrapper"
            return [each for choice in choices for each in _alternatives(rest | choice, surface)]
    if "const" in rest:
        rest["enum"] = [rest.pop("const")]
    return [rest | {"type": each} for each in rest["type"]] if isinstance(rest.get("type"), list) else [rest]


def _includes(wide, narrow):
    """Whether every value of the second schema's type is of the first's."""
    kinds = wide.get("type"), narrow.get("type")
    return kinds[0] in (None, kinds[1]) or kinds == ("number", "integer")
