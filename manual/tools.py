"""The MCP tools, as a model is shown them."""

from collections.abc import Sequence

from manual.fields import FIELD_HEADER, schema_rows
from manual.markup import blocks, code, table, text
from mcpapi.tools.tool import McpTool
from mcpapi.tools.toolsets import TOOLSETS


def tools() -> str:
    return blocks(*(_toolset(name, members) for name, members in TOOLSETS.items()))


def _toolset(name: str, members: Sequence[McpTool]) -> str:
    parts = [f"## Toolset `{name}`"]
    for number, tool in enumerate(members):
        same = [each.name for each in members[:number] if each.input_schema == tool.input_schema]
        own = table(FIELD_HEADER, schema_rows(tool.input_schema))
        arguments = f"It takes the arguments of {code(same[0])}." if same else own
        parts += [f"### {code(tool.name)}", f"> {text(tool.description)}", arguments]
    return blocks(*parts)
