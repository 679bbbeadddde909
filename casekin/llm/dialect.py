"""Services differ in what a request may hold. Each one's refusals and replies show how."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from casekin.core.errors import InputError
from casekin.core.messages import Message

Json = dict[str, Any]

_FORMATS = ("json_schema", "json_object", None)
_FORMAT_WORDS = re.compile(r"response[_ .]?format|json[_ ](?:schema|object|mode)|structured output")
# Thinking uses up a reply's tokens. These turn it off, and are tried one at a time.
_SWITCHES: Json = {
    "reasoning_effort": "none",  # Ollama, OpenAI
    "thinking": {"type": "disabled"},  # DeepSeek, Kimi
    "enable_thinking": False,  # DashScope
    "chat_template_kwargs": {"enable_thinking": False},  # vLLM, llama.cpp
}


@dataclass(frozen=True)
class Dialect:
    """Every change is one that cannot be made twice, so a request is repeated only so often."""

    response_format: str | None = _FORMATS[0]
    has_temperature: bool = True
    token_limit: str = "max_tokens"
    switch: str | None = None
    tried: frozenset[str] = frozenset()  # the switches so far

    def adapt(self, request: Mapping[str, Any], extra: Mapping[str, Any]) -> Json:
        """`extra` has the last word, and a null in it removes a field."""
        body = dict(request)
        body[self.token_limit] = body.pop("max_tokens")
        if not self.has_temperature:
            del body["temperature"]
        if self.switch:
            body[self.switch] = _SWITCHES[self.switch]
        if self.response_format != "json_schema":
            body["response_format"] = self.response_format and {"type": self.response_format}
        body |= extra
        if body["response_format"] != request["response_format"]:
            schema = json.dumps(request["response_format"]["json_schema"]["schema"])
            system, *rest = request["messages"]
            content = f"{system['content']}\nThe JSON must fit this schema: {schema}"
            body["messages"] = [system | {"content": content}, *rest]
        return {name: value for name, value in body.items() if value is not None}

    def after_refusal(self, words: str) -> "Dialect":
        words = words.lower()
        if "enable_thinking" in words and "enable_thinking" not in self.tried:
            return self._with_switch("enable_thinking")
        if "temperature" in words and self.has_temperature:
            return replace(self, has_temperature=False)
        # A context that is too small is refused with this field's name too.
        if "max_completion_tokens" in words and "support" in words:
            return replace(self, token_limit="max_completion_tokens")
        if self.response_format and _FORMAT_WORDS.search(words):
            return replace(self, response_format=_FORMATS[_FORMATS.index(self.response_format) + 1])
        return replace(self, switch=None)

    def after_thinking(self) -> "Dialect":
        return next((self._with_switch(name) for name in _SWITCHES if name not in self.tried), self)

    def _with_switch(self, name: str) -> "Dialect":
        return replace(self, switch=name, tried=self.tried | {name})


def extra_body() -> Json:
    """The fields that the user adds to every request."""
    try:
        fields = json.loads(os.environ.get("CASEKIN_LLM_EXTRA_BODY", "").strip() or "{}")
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()  # as the client will
    except (ValueError, RecursionError):
        fields = None
    if (
        not isinstance(fields, dict)
        or fields.keys() & {"model", "messages"}
        or fields.get("stream")
    ):
        raise InputError(Message("llm_bad_extra_body"))
    return fields
