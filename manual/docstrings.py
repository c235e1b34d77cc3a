"""Reads the docstrings that stand under attributes, which Python does not keep."""

import ast
import inspect
from functools import cache
from itertools import pairwise


@cache
def _classes(file: str) -> dict[str, ast.ClassDef]:
    with open(file, encoding="utf-8") as source:
        return {each.name: each for each in ast.parse(source.read()).body if isinstance(each, ast.ClassDef)}


def attribute_docstrings(kind: type) -> dict[str, str]:
    """Those of the class, and of its bases in the same file."""
    classes, found = _classes(inspect.getfile(kind)), {}
    for base in reversed(kind.__mro__):
        if base.__module__ != kind.__module__:
            continue
        for pair in pairwise(classes[base.__name__].body):
            match pair:
                case (
                    ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                    ast.Expr(ast.Constant(str(docstring))),
                ):
                    found[name] = docstring
    return found
