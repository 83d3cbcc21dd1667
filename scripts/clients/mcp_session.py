"""The MCP SDK on both of its HTTP transports."""

import asyncio
from typing import Any

from mcp import ClientSession
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamablehttp_client
from mcp.server.fastmcp import FastMCP

VARIANTS: list[str] = ["streamable-http", "sse"]


def serve(port: int, variant: Any) -> None:
    server = FastMCP("sums", host="127.0.0.1", port=port)

    def add(a: int, b: int) -> int:
        return a + b

    server.add_tool(add)
    server.run(variant)


async def converse(url: str, variant: str, is_wrong: bool) -> None:
    transport: Any = sse_client(url + "/sse") if variant == "sse" else streamablehttp_client(url + "/mcp")
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        # The SDK counts its ids from 0. Another start shows that replay answers with the ids of this run.
        session._request_id = int(asyncio.get_running_loop().time() * 1000) % 100_000
        await session.initialize()
        assert [tool.name for tool in (await session.list_tools()).tools] == ["add"]
        for a in [1, 20]:
            result = await asyncio.wait_for(session.call_tool("add", {"a": a, "b": 3 if is_wrong else 2}), 4)
            assert result.structuredContent == {"result": a + 2}


def client(url: str, variant: str, is_wrong: bool) -> None:
    asyncio.run(converse(url, variant, is_wrong))
