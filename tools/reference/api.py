"""Every public name's signature and docstring. They are read from the source, so that each Python gives the same."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from importlib import import_module
from math import inf
from typing import Any

import kineme_backend
from kineme_backend.core.options import options_of

from . import markdown
from .markdown import code, table

INTRODUCTION = """This page lists the public names of `kineme_backend`. [The Python API](../python-api.md) introduces
them. `PathLike` is a path or its text, and `Array` is a numpy array."""
IN_MODULES = ("cleaning.pieces", "formats.read_tiers", "movement.annotation.annotate", "progress.listening")
"""The public names that are imported from a module."""
RESULTS = (
    "api.generation.Performance",
    "kinemes.codebook.Codebook",
    "kinemes.sequence.KinemeSequence",
    "kinemes.hmm.EmotionHmms",
)
"""Types that functions return, and that need not be imported."""
LINE = 116


def page() -> str:
    found = {name: getattr(kineme_backend, name) for name in dir(kineme_backend)}
    found |= {path: _imported(path) for path in IN_MODULES}
    found |= {path.rpartition(".")[2]: _imported(path) for path in RESULTS}
    functions = {name: item for name, item in found.items() if not inspect.isclass(item)}
    types = {name: found[name] for name in sorted(found.keys() - functions.keys())}
    parts = [f"Functions: {markdown.links(functions)}", f"Types: {markdown.links(types)}"]
    parts += [part for name, item in (functions | types).items() for part in _section(name, item)]
    return markdown.page("API reference", INTRODUCTION, parts)


def _imported(path: str) -> Any:
    module, _, name = f"kineme_backend.{path}".rpartition(".")
    return getattr(import_module(module), name)


def _section(name: str, item: Any) -> Iterator[str]:
    (node,) = ast.parse(inspect.getsource(item)).body
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    yield f"## {name}"
    if isinstance(node, ast.FunctionDef):
        yield f"```py\n{_signature(node)}\n```"
    yield _description(node)
    if isinstance(node, ast.ClassDef):
        yield table(["Field", "Type", "Default", "Meaning"], _fields(node, item))
        methods = [own for own in node.body if isinstance(own, ast.FunctionDef)]
        shown = [own for own in methods if not own.name.startswith("_")]
        yield table(["Method or property", "Meaning"], ([code(_member(own)), _description(own)] for own in shown))


def _description(node: ast.FunctionDef | ast.ClassDef) -> str:
    """A docstring's lines such as `angles: ...` become a list."""
    return re.sub(r"^([a-z_]+(?:, [a-z_]+)*): ", r"- `\1`: ", ast.get_docstring(node) or "", flags=re.MULTILINE)


def _signature(node: ast.FunctionDef, longest: float = LINE) -> str:
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(node.args))
    arguments, returned = (
        re.sub(r"(?<=\S)=", " = ", arguments),
        ast.unparse(node.returns or ast.Constant(None)).strip("'"),
    )
    if len(f"{node.name}({arguments}) -> {returned}") > longest:
        arguments = "".join(f"\n    {argument}," for argument in re.split(r", (?=[*\w]+(?::|,))", arguments)) + "\n"
    return f"{node.name}({arguments}) -> {returned}".replace("'", '"')


def _member(node: ast.FunctionDef) -> str:
    is_property = any("property" in ast.unparse(decorator) for decorator in node.decorator_list)
    return _signature(node, inf).replace("() ->", ":") if is_property else _signature(node, inf)


def _fields(node: ast.ClassDef, cls: type) -> Iterator[list[str]]:
    options = {option.field: option for option in options_of(cls)} if is_dataclass(cls) else {}
    for own in node.body:
        if isinstance(own, ast.AnnAssign) and not (name := ast.unparse(own.target)).startswith("_"):
            hint: Any = own.annotation
            hint = hint.slice.elts[0] if ast.unparse(hint).startswith("Annotated[") else hint
            written = ast.unparse(own.value) if own.value else ""
            default, meaning = "empty" if written.startswith("field(") else code(written), ""
            if option := options.get(name):
                automatic = f" ({option.automatic})" * bool(option.automatic)
                default = code(repr(option.default)) + automatic if written else ""
                meaning = option.help + f" ({markdown.accepted(option)})" * bool(markdown.accepted(option))
            yield [code(name), code(ast.unparse(hint)), default, meaning]
