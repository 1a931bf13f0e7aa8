"""Imports point down the layers, those inside functions and those for type checking included."""

import ast
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each imports only from those before it.
LAYERS = {
    "kineme_backend": [
        "core",
        "progress",
        "motion",
        "spans",
        "cleaning",
        "corpus",
        "outputs",
        "storage",
        "parallel",
        "retarget",
        "gltf",
        "media",
        "tracking",
        "formats",
        "kinemes",
        "detectors",
        "emotion",
        "synthesis",
        "model",
        "movement",
        "api",
        "evaluation",
        "study",
        "cli",
        "__init__",
        "__main__",
    ],
    "blender_addon": [
        "scene",
        "overlay",
        "render",
        "takes",
        "controls",
        "preferences",
        "models",
        "child",
        "revising",
        "relabelling",
        "noting",
        "performing",
        "directing",
        "accenting",
        "generating",
        "crowds",
        "casting",
        "conversing",
        "ui",
        "menus",
        "items",
        "properties",
        "operators",
        "registration",
        "__init__",
    ],
}


def imports(path, root=ROOT):
    """The full name of everything that a file imports."""
    package = path.relative_to(root).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level]] if node.level else []
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def upward(top, root=ROOT):
    order = LAYERS[top]
    for path in sorted((root / top).rglob("*.py")):
        allowed = order[: order.index(path.relative_to(root / top).parts[0].removesuffix(".py")) + 1]
        for name in imports(path, root):
            if name[0] == top and [*name, "__init__"][1] not in allowed:
                yield f"{path.relative_to(root).as_posix()} imports {'.'.join(name)}"


@pytest.mark.parametrize("top", LAYERS)
def test_no_import_points_upward(top):
    assert list(upward(top)) == []


@pytest.mark.parametrize(
    "line",
    ["from ..model import Model", "from .. import model", "import kineme_backend.api", "from .. import generate"],
)
def test_an_upward_import_inside_a_function_is_found(tmp_path, line):
    (folder := tmp_path / "kineme_backend" / "kinemes").mkdir(parents=True)
    (folder / "late.py").write_text(f"from ..core import arrays\ndef use():\n    {line}\n")
    assert len(list(upward("kineme_backend", tmp_path))) == 1


def test_the_generator_does_not_import_its_training():
    names = [name for path in (ROOT / "kineme_backend/synthesis/generator").glob("*.py") for name in imports(path)]
    assert names and not [name for name in names if name[1:3] == ["synthesis", "training"]]


def test_no_modules_of_the_backend_import_one_another_in_a_ring():
    modules = {path.relative_to(ROOT).with_suffix("").parts: path for path in (ROOT / "kineme_backend").rglob("*.py")}
    graph = {
        module: {part for name in imports(path) for part in (tuple(name), tuple(name[:-1])) if part in modules}
        for module, path in modules.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules)


def test_the_backend_never_imports_blender():
    imported = {name[0] for path in (ROOT / "kineme_backend").rglob("*.py") for name in imports(path)}
    assert "numpy" in imported and imported.isdisjoint({"bpy", "mathutils", "bmesh", "gpu", "blender_addon"})


@pytest.mark.parametrize("package", ["kineme_backend", "kineme_backend.formats"])
def test_every_name_that_a_package_offers_can_be_imported(package):
    module = import_module(package)
    assert module.__all__
    assert [getattr(module, name).__name__ for name in module.__all__] == module.__all__
