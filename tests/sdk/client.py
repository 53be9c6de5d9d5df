"""Works through a server with the official Python SDK, and prints what it got as JSON."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult


async def main(mode, command, *args):
    answers, got = ["decline", "accept"], {}

    async def ask(context, params):
        return ElicitResult(action=answers.pop(0), content={})

    server = StdioServerParameters(command=command, args=list(args))
    async with Client(server, mode=mode, elicitation_callback=ask) as client:
        got["revision"] = client.protocol_version
        got["tools"] = [tool.name for tool in (await client.list_tools()).tools]
        got["resource"] = (await client.read_resource("mail://draft")).contents[0].text
        for name, (tool, arguments) in json.load(sys.stdin).items():
            result = await client.call_tool(tool, arguments)
            got[name] = result.model_dump(mode="json", by_alias=True)
    print(json.dumps(got))


asyncio.run(main(*sys.argv[1:]))
