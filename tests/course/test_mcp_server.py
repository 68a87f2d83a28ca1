"""Lesson 10's server, against the client of the protocol's own SDK."""

import asyncio
import json
import re
import sys

import nbformat
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support import ROOT


@pytest.mark.slow
def test_a_real_client_lists_and_calls_the_tool(tmp_path):
    cells = nbformat.read(ROOT / "notebooks" / "10_npc.ipynb", as_version=4).cells
    (loop,) = re.findall(r"(?s)```python\n(import sys.*?)```", "".join(cell.source for cell in cells))
    (tmp_path / "server.py").write_text(
        f"import contextlib, io, sys\nsys.path.append({str(ROOT / 'tests')!r})\n"
        "from support import lesson_names\n"
        "with contextlib.redirect_stdout(io.StringIO()):\n"
        "    globals().update(lesson_names('10', until='def answer_mcp'))\n" + loop
    )

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=[str(tmp_path / "server.py")])
        async with stdio_client(server, errlog=sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            calls = [await session.call_tool("find", {"name": name}) for name in ("Exit", "cat")]
            return await session.list_tools(), *calls

    tools, found, missing = (each.model_dump(by_alias=True) for each in asyncio.run(talk()))
    assert [tool["name"] for tool in tools["tools"]] == ["find"]
    assert json.loads(found["content"][0]["text"]) == [{"side": "1 behind and 2 to the right", "steps": 3}]
    assert missing["isError"] and not found["isError"]
