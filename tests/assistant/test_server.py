"""The tools, as the SDK's own client sees them."""

import os
import re
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from casekin.assistant import answers
from casekin.assistant.server import create_server

TOOLS = "search_cases find_law get_case get_article case_statistics check_citations".split()
QUESTION = "醉酒驾驶机动车追尾前车，会怎么判"


def talk(server, work):
    async def session():
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                [content] = result.content
                assert result.is_error == fails, content.text
                return content.text

            await work(client, call)

    anyio.run(session)


async def answer_a_question(client, call):
    found = {"find_law": await call("find_law", text=QUESTION)}
    name = found["find_law"].split()[0]
    found["get_article"] = await call("get_article", name=name)
    found["search_cases"] = await call("search_cases", text=QUESTION, k=10)
    case_id = re.search(r"\[id (.+?)\]", found["search_cases"])[1]
    found["get_case"] = await call("get_case", id=case_id)
    found["case_statistics"] = await call("case_statistics", charges=["危险驾驶罪"])
    rule = re.search("醉酒驾驶机动车的，.+?。", found["get_article"])[0]
    number = re.search(r"（20\d\d）\S+号", found["get_case"])[0]
    draft = f"《刑法》第133条之一规定：“{rule}”参见{number}。"
    found["check_citations"] = await call("check_citations", text=draft)

    assert name == "刑法:133-1" and "危险驾驶罪" in found["get_case"]
    assert "Median custody" in found["case_statistics"]
    assert "Wrong: 0. Unverified: 0. No fault found: 2." in found["check_citations"]
    sizes = {tool: len(text.encode()) for tool, text in found.items()}
    print("bytes:", sizes)
    assert sizes.pop("search_cases") < 8000 and max(sizes.values()) < 4000


def test_a_question_of_law_is_answered_through_the_tools_alone(demo):
    talk(create_server(demo), answer_a_question)


@pytest.mark.slow
def test_and_over_stdio_without_a_write(embedded_demo):
    before = (embedded_demo / "cases.sqlite").read_bytes()
    arguments = ["-m", "casekin", "mcp", "--library", str(embedded_demo)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    talk(server, answer_a_question)
    assert (embedded_demo / "cases.sqlite").read_bytes() == before


def test_the_tools_and_all_their_parameters_are_described(demo):
    async def work(client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == TOOLS
        assert next(iter(tools[0].input_schema["properties"])) == "text"
        for tool in tools:
            assert tool.description and tool.annotations.read_only_hint
            assert all(own["description"] for own in tool.input_schema["properties"].values())

    talk(create_server(demo), work)


def test_filters_and_dates_hold(demo):
    async def work(client, call):
        for asked in ({"text": QUESTION}, {}):
            found = await call("search_cases", **asked, since="2022-01-01", charges=["盗窃罪"])
            details = [line for line in found.splitlines() if " | " in line]
            assert details and all(re.search(r"\| 202[2-9]-.*盗窃罪", line) for line in details)
        assert "(in force)" in await call("get_article", name="合同法:107", as_of="2020-01-01")
        assert "Now 民法典:577" in await call("get_article", name="合同法:107")

    talk(create_server(demo), work)


def test_a_long_judgment_is_read_by_section_and_nothing_is_lost(demo, monkeypatch):
    monkeypatch.setattr(answers, "_PAGE_BYTES", 600)
    case = demo.get(demo.ids()[0])

    async def work(client, call):
        assert "[reasoning, characters 0 to" in await call("get_case", id=case.case_number)
        read, offset = [], 0
        while offset is not None:
            page = await call("get_case", id=case.id, section="all", offset=offset)
            read += [line for line in page.splitlines()[3:] if not line.startswith("[It goes on")]
            more = re.search(r"offset=(\d+)\]$", page)
            offset = more and int(more[1])
        assert "".join(read) == case.text.replace("\n", "")

    talk(create_server(demo), work)


def test_errors_say_what_to_do(demo):
    faults = [
        ("search_cases", {}, "the query is empty"),
        ("search_cases", {"text": "盗窃", "sinse": "2020-01-01"}, "has no 'sinse'; it takes text"),
        ("search_cases", {"text": "盗窃", "since": "2020"}, "since: write a date like"),
        ("search_cases", {"text": "盗窃", "like": "1"}, "not both"),
        ("get_case", {"id": "（2021）示01民终404号"}, "does not mean that there is none"),
        ("get_case", {"id": demo.ids()[0], "section": "end"}, "give one of heading"),
        ("get_case", {"id": demo.ids()[0], "offset": 10**6}, "give a smaller offset"),
        ("get_article", {"name": "什么"}, "names no provision"),
        ("check_citations", {"text": ""}, "the draft is empty"),
    ]

    async def work(client, call):
        for tool, arguments, words in faults:
            assert words in await call(tool, fails=True, **arguments)

    talk(create_server(demo), work)
