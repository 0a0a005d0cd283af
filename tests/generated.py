"""The files that are made from the code. `uv run python -m tests.generated` rewrites them."""

import json

from keepwell.mcp.catalogue import TOOLS
from keepwell.rest.specification import specification
from keepwell.serving.app import ROUTERS
from keepwell.settings import PREFIX, Settings
from tests.harness import ROOT

MARKER = "<!-- Generated from here on: uv run python -m tests.generated -->\n"


def settings_table():
    rows = ["| Variable | Default | Meaning |", "|---|---|---|"]
    fields = sorted(Settings.model_fields.items(), key=lambda item: item[0].startswith("max_"))
    for name, field in fields:
        default = f"`{field.default}`" if isinstance(field.default, int | str) else ""
        rows.append(f"| `{PREFIX}{name.upper()}` | {default} | {field.description} |")
    return rows


def tools_table():
    rows = ["| Tool | Listed arguments | Also accepted |", "|---|---|---|"]
    for name, tool in TOOLS.items():
        listed = tool.definition.input_schema["properties"]
        others = [field for field in tool.arguments.model_fields if field not in tool.listed]
        cells = (", ".join(f"`{field}`" for field in fields) for fields in (listed, others))
        rows.append(f"| `{name}` | {' | '.join(cells)} |")
    return rows


def with_table(path, rows):
    written_by_hand = (ROOT / path).read_text(encoding="utf-8").partition(MARKER)[0]
    return written_by_hand + MARKER + "\n" + "\n".join(rows) + "\n"


def files():
    return {
        "openapi/keepwell.json": json.dumps(specification(ROUTERS), indent=2, sort_keys=True)
        + "\n",
        "docs/settings.md": with_table("docs/settings.md", settings_table()),
        "docs/mcp.md": with_table("docs/mcp.md", tools_table()),
    }


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).write_text(text, encoding="utf-8")
