"""The model takes a request part by part, and chooses among the calls that each could mean."""

import json
import re
from typing import Any

from jsonschema import Draft202012Validator

from tapewright.agents import prompts
from tapewright.agents.conversation import Conversation, clipped
from tapewright.agents.guards import ASKS_FOR_GDS
from tapewright.agents.guided.choices import Choices, choices_for
from tapewright.agents.guided.examples import EXAMPLES, RULES
from tapewright.agents.guided.situation import Situation
from tapewright.agents.guided.splitting import parts_of
from tapewright.agents.react import converse, react
from tapewright.agents.records import Answer, Call, Stopped
from tapewright.agents.work import Work

_CONDITION = re.compile(r"\b(if|unless|except|otherwise|whether)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(not|never|without|cannot|\w+n['\u2019]t)\b", re.IGNORECASE)
_LONGEST_REQUEST = 8000
_LONGEST_RESULT = 600


async def guided(work: Work) -> str:
    """A condition, the flow or a long text cannot be taken part by part. ReAct gets those."""
    request = work.answer.request
    parts = parts_of(request) if len(request) <= _LONGEST_REQUEST else []
    unquoted = " ".join(part.unquoted for part in parts)
    has_library = work.run.toolbox.ours("add_connection")
    if not (parts and has_library) or _CONDITION.search(unquoted) or ASKS_FOR_GDS.search(unquoted):
        return await react(work)
    return await _Guide(work, Situation(parts, work.history)).answer()


class _Guide:
    def __init__(self, work: Work, now: Situation) -> None:
        self.work, self.now = work, now
        self.tools = list(work.run.toolbox.tools.values())
        listing = (f"- {e.name}({', '.join(e.required)}): {e.description}" for e in self.tools)
        self.shown = [Answer(request=e.part, text=_written(e.tool, e.arguments)) for e in EXAMPLES]
        self.talk = Conversation("agent", RULES.format(tools="\n".join(listing)), "", self.shown)
        self.handed_over: list[Answer] = []
        self.reports: list[str] = []
        """What came of each part that is over."""

    async def answer(self) -> str:
        self._recall()
        for index in range(len(self.reports), len(self.now.parts)):
            self.now.index = index
            self._close_part(await self._carry_out())
        text = "\n".join(filter(None, self.reports))
        self.work.run.listener.text("agent", text)
        if found := [call for _, call in self.now.made if call.read_only and not call.error]:
            facts = "\n".join(clipped(call.text) for call in found)
            question = f"{facts}\n\nRequest: {self.work.answer.request}"
            self.work.run.listener.text("agent", "\n" * bool(text))
            reply = await self.work.reply(Conversation("agent", prompts.READER, question))
            return f"{text}\n{reply.text or facts}".strip()
        return text

    def _recall(self) -> None:
        """The library has changed since the recorded choices, so they cannot be played again."""
        began = False
        for record in self.work.take_recorded():
            began = record["kind"] != "part"
            if record["kind"] == "call":
                self.now.made.append((len(self.reports), Call.model_validate(record)))
            elif not began:
                self.reports.append(record["report"])
        if began and len(self.reports) < len(self.now.parts):
            part = self.now.parts[len(self.reports)]
            self._close_part(f'The run was interrupted at "{part.text}". Check whether it is done.')

    def _close_part(self, report: str) -> None:
        self.reports.append(report)
        self.work.run.transcript.write("part", report=report)

    async def _carry_out(self) -> str:
        now, left = self.now, f'Not done: "{self.now.part.text.rstrip(".")}".'
        if _NEGATION.search(now.part.unquoted):
            return f'No call for "{now.part.text.rstrip(".")}".'
        while True:
            await now.look(self.work.run.toolbox)
            choices = choices_for(now, self.tools)
            if now.calls_for_part and not self._goes_on(choices):
                break
            tool, arguments = await self._choice(choices)
            if tool in choices.unguided:
                return await self._hand_over(tool, choices)
            if tool in choices.lacking:
                left += f" If it means {tool}, please give: {', '.join(choices.lacking[tool])}."
            if tool not in choices.forms:
                break
            self.shown.append(Answer(request=now.part.text, text=_written(tool, arguments)))
            now.made.append((now.index, await self.work.call(tool, arguments)))
        return "\n".join(filter(None, [*map(_report, now.calls_for_part)] or [left]))

    def _goes_on(self, choices: Choices) -> bool:
        last = self.now.calls_for_part[-1]
        is_more = last.tool in choices.forms if self.now.is_for_several else bool(choices.edits)
        return is_more and not last.error

    async def _hand_over(self, tool: str, choices: Choices) -> str:
        """A ReAct worker does the part, with the unguided tools of the chosen one's server."""
        work, tools = self.work, self.work.run.toolbox.tools
        only = [name for name in choices.unguided if tools[name].server == tools[tool].server]
        worker = Conversation("worker", work.system, self.now.part.text, self.handed_over)
        text = await converse(work, worker, only=only)
        calls = [turn.call for turn in worker.turns if turn.call]
        self.handed_over.append(Answer(request=worker.request, text=text, calls=calls))
        return text

    async def _choice(self, choices: Choices) -> tuple[str, dict[str, Any]]:
        self.talk.request, schema = self.now.part.text, choices.schema()
        reply = await self.work.reply(self.talk, schema=schema)
        try:
            chosen = json.loads(reply.text or "")
        except ValueError:
            chosen = None
        if not Draft202012Validator(schema).is_valid(chosen):
            cause = "was cut off" if reply.finish_reason == "length" else "ignores its JSON schema"
            raise Stopped("loop", f"The model's reply {cause}: {reply.text!s:.200}")
        return chosen["name"], chosen["arguments"]


def _written(tool: str, arguments: dict[str, Any]) -> str:
    return json.dumps({"name": tool, "arguments": arguments}, ensure_ascii=False)


def _report(call: Call) -> str:
    """In the tool's own words. The model words only what was looked up."""
    if call.read_only and not call.error:
        return ""
    return str(call.data.get("done") or clipped(call.text, _LONGEST_RESULT))
