"""Rewrites the manual's diagram of each toolkit's stages from the stage classes' signatures."""

import textwrap
from importlib import import_module
from pathlib import Path
from types import ModuleType

import fluentjobs as fj

PAGE = Path(__file__).parents[1] / "docs" / "stages.md"
MARK = "<!-- The rest is written by scripts/stage_diagrams.py. -->\n"


def tree(module: ModuleType, name: str) -> list[str]:
    """The stage, its optional calls, and below each other call the stage to which it leads."""
    stage, leads = getattr(module, name), {}
    for method in (method for method in dir(stage) if not method.startswith("_")):
        returned = getattr(stage, method).__annotations__["return"].partition("[")[0]
        leads.setdefault(name if returned == "S" else returned, []).append(method)
    optional = ", ".join(leads.pop(name, ()))
    lines = [name, *textwrap.wrap(optional, 74, initial_indent="│  ↻ ", subsequent_indent="│    ")]
    for number, (target, methods) in enumerate(leads.items(), 1):
        fork, trunk = ("└─", "   ") if number == len(leads) else ("├─", "│  ")
        first, *rest = ["Job"] if target == "Parent" else tree(module, target)
        lines += [f"{fork} {' | '.join(methods)}", f"{trunk}▼", trunk + first]
        lines += [trunk + line for line in rest]
        if target == "Parent":
            lines[-3:] = [f"{fork} attach ▶ Job"]
    return lines


def page() -> str:
    sections = []
    for method in (method for method in dir(fj.define("any")) if method.startswith("define_")):
        module = import_module(f"fluentjobs.stages.{method.removeprefix('define_')}")
        diagram = "\n".join(tree(module, "Blank"))
        sections.append(f"\n### `{method}()`\n\n```text\n{diagram}\n```\n")
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
