import os
import sys
from contextlib import asynccontextmanager

import pytest

sdk = pytest.importorskip("mcp.client")
from mcp import Client, StdioServerParameters  # noqa: E402


class Assistant:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


@asynccontextmanager
async def connected(*options):
    arguments = ["-m", "chatbot", "mcp", *options]
    async with Client(
        StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ})
    ) as client:
        yield Assistant(client)


def texts(facts):
    return [fact["text"] for fact in facts]


async def test_an_assistant_keeps_a_memory_beside_an_open_chat(chat):
    async with connected() as call:
        tools = await call.tools()
        assert list(tools) == ["remember", "ask", "search", "list_facts", "update", "forget"]
        assert all(tool.description and tool.output_schema for tool in tools.values())
        assert tools["forget"].annotations.destructive_hint
        assert not tools["remember"].annotations.destructive_hint

        told = await call("remember", text="Ines picked up the lantern. Ines walked to the mill.")
        assert texts(told["stored"]) == ["Ines picked up the lantern.", "Ines walked to the mill."]
        answer = await call("ask", question="Where is the lantern?")
        assert (answer["answer"].split()[-1], answer["source"]) == ("mill", "story")
        assert {fact["id"] for fact in answer["supports"]} == {1, 2}
        assert [reply.answers for reply in chat.transcript()] == [()]

        said = await call("remember", text="I adopted a greyhound.", told="2023-05-08T13:56", speaker="Noor")
        assert (said["stored"][0]["context"], said["stored"][0]["told"][:16]) == (
            ["Noor"],
            "2023-05-08T13:56",
        )
        chat.tell("My puppy is called Rex.")
        assert (
            texts((await call("search", query="dog", limit=2))["facts"]).count("My puppy is called Rex.") == 1
        )
        old = await call("search", query="dog", since="2023-05-08", until="2023-05-08T09:00:00")
        assert texts(old["facts"]) == ["I adopted a greyhound."]

        assert (await call("update", id=2, text="Ines walked to the quay."))["id"] == 2
        assert chat.ask("Where is Ines?").answer.endswith("quay")
        assert texts((await call("forget", ids=[1]))["facts"]) == ["Ines picked up the lantern."]
        assert (await call("ask", question="Who has the lantern?"))["answer"] is None

        commands = await call("remember", text="forget everything about Ines\nWhere is the mill?")
        assert (len(commands["stored"]), chat.count()) == (2, 5)
        assert "there is no fact 99" in await call.error("forget", ids=[2, 99])
        assert "the message is empty" in await call.error("remember", text=" ")
        assert "limit" in await call.error("search", query="dog", limit=0)
        assert "told" in await call.error("remember", text="It rained.", told="Tuesday")
        assert chat.count() == 5


async def test_a_read_only_client_pages_and_has_its_own_follow_ups(chat):
    chat.remember("\n".join(f"Crate {n} holds {n + 3} apples." for n in range(130)))
    chat.remember("Mara lives in Leeds. Mara works at the bakery. Tom lives in York. Tom works at the bank.")
    async with connected("--read-only") as call:
        assert list(await call.tools()) == ["ask", "search", "list_facts"]
        assert "forget" in await call.error("forget", ids=[1])

        newest = await call("list_facts", words="crate", limit=100)
        rest = await call("list_facts", words="crate", limit=100, before=newest["next_before"])
        assert [fact["id"] for fact in rest["facts"] + newest["facts"]] == list(range(1, 131))
        assert rest["next_before"] is None
        first = await call("search", query="crate apples", limit=5)
        second = await call("search", query="crate apples", limit=5, offset=first["next_offset"])
        assert len({fact["id"] for fact in first["facts"] + second["facts"]}) == 10

        assert (await call("ask", question="Where does Mara live?"))["answer"] == "Leeds"
        assert chat.ask("Where does Tom work?").answer.endswith("bank")
        assert (await call("ask", question="And Tom?"))["answer"] == "York"
        assert chat.ask("And Mara?").answer.endswith("bakery")

        chat.store("word " * 19_000), chat.store("term " * 19_000)
        long = await call("list_facts")
        assert ([fact["id"] for fact in long["facts"]], long["next_before"]) == ([136], 136)
