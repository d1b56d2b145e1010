"""One part of a request, and the names and values that it gives."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from tapewright.agents.guided.vocabulary import EVERYDAY, GRAMMAR, is_among, is_one_off

_BEFORE_A_NAME = (
    *("input", "inputs", "output", "outputs", "port", "signal", "pin", "interface", "parameter"),
    *("named", "called", "as"),
)
_BITS = ("bit", "bits")
QUOTED = r'"[^"]*"|(?<!\w)\'[^\']*\'(?!\w)|`[^`]*`'
_QUOTES = "\"'`"
_OPERAND = r"(?:\$?\w*\([^()]*\)|\w+)"
_TOKEN = re.compile(
    rf"""{QUOTED}
    | [\w.-]+(?::[\w.-]+){{2}}:[\w.-]*\w                   # a full name
    | (?i:[a-z]\w*-(?:level|lite|stream)\b)                # top-level, AXI4-Lite
    | \d*'[sS]?[bodhBODH]\w+                               # a Verilog literal
    | {_OPERAND}(?:(?:\s*(?:[*/+]+|<<|>>)\s*|\s+-\s+|-(?=\d)){_OPERAND})+ | \$\w+\([^()]*\)
    | (?:(?<!\w)-(?=\d))?\w+(?:\.\w+)*(?:\[[\d:]+\])*""",
    re.VERBOSE,
)
_SPELLED = {"single": 1, "one": 1, "two": 2, "three": 3, "four": 4, "eight": 8, "sixteen": 16}
_BYTES = {"kb": 1 << 10, "kib": 1 << 10, "mb": 1 << 20, "mib": 1 << 20}


@dataclass(frozen=True)
class Part:
    text: str
    sentence: int

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(self.text)

    @property
    def unquoted(self) -> str:
        return re.sub(QUOTED, "", self.text)

    def says(self, *meant: str) -> bool:
        return any(is_among(token, meant) for token in self.tokens)

    @cached_property
    def words(self) -> list[str]:
        """What is no everyday word, and so may be a name. No name has a hyphen."""
        tokens = _TOKEN.findall(re.sub(r"\b[a-z]+-[a-z]+\b|'s\b", "", self.text))
        return _identifiers(each for each in tokens if not is_among(each, EVERYDAY))

    def names(self, taken: Collection[object]) -> list[str]:
        """What may name something new."""
        introduced = self.after(*_BEFORE_A_NAME) or self.tokens[-1:] * (len(self.tokens) <= 2)
        doubtful = _identifiers(each for each in introduced if not is_among(each, GRAMMAR))
        return [each for each in dict.fromkeys(self.words + doubtful) if each not in taken]

    def among(self, names: Iterable[str]) -> list[str]:
        """Those that it mentions, in another letter case if need be."""
        known = list(names)
        spelled = {name.lower(): name for name in known} | {name: name for name in known}
        plain = (each.strip(_QUOTES) for each in self.tokens)
        found = (spelled.get(each) or spelled.get(each.lower()) for each in plain)
        return list(dict.fromkeys(filter(None, found)))

    @property
    def full_names(self) -> list[str]:
        plain = (each.strip(_QUOTES) for each in self.tokens)
        return [each for each in plain if each.count(":") == 3]

    @property
    def widths(self) -> list[int | str]:
        found = [
            before
            for before, after in zip(self.tokens, self.tokens[1:], strict=False)
            if is_among(after, _BITS)
        ]
        return [_SPELLED.get(each.lower()) or _number(each) for each in found]

    @property
    def literals(self) -> list[int | str]:
        """Numbers, expressions and quoted text, apart from widths. 4 KiB is 4096."""
        found: list[int | str] = []
        for token, after in zip(self.tokens, [*self.tokens[1:], ""], strict=True):
            is_name = re.fullmatch(r"[^\W\d][\w.\[\]:-]*", token) and not re.search(r"-\d", token)
            if not (is_name or is_among(after, _BITS)):
                value = _number(token)
                found.append(
                    value * _BYTES.get(after.lower(), 1) if isinstance(value, int) else value
                )
        return found

    @property
    def says_save(self) -> bool:
        slips = (word for word in self.words if is_one_off(word, "save"))
        return self.says("save", "write", "store", "persist", "commit", "disk") or any(slips)

    @property
    def evident(self) -> set[object]:
        """What cannot be prose, so that a call which ignores it has misread the part."""
        counts_a_list = self.says("inputs", "outputs", "ports", "instances", "targets")
        values = [each for each in self.literals if not (counts_a_list and isinstance(each, int))]
        dotted = (each for each in self.tokens if re.fullmatch(r"[^\W\d]\w+\.\w\w+.*", each))
        marked = [each for each in self.words if not each.isalpha()]
        return {*values, *self.widths, *marked, *(w for each in dotted for w in each.split("."))}

    def from_last(self, meant: str) -> "Part | None":
        """Its end, from the last use of a word."""
        uses = [each for each in _TOKEN.finditer(self.text) if is_among(each[0], [meant])]
        return Part(self.text[uses[-1].start() :], self.sentence) if uses else None

    def after(self, *meant: str) -> list[str]:
        """The token that follows each of these words."""
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        return [then for word, then in pairs if is_among(word, meant)]


def _identifiers(tokens: Iterable[str]) -> list[str]:
    plain = (each.strip(_QUOTES) for each in tokens)
    return list(dict.fromkeys(each for each in plain if each.isidentifier()))


def _number(token: str) -> int | str:
    return int(token) if re.fullmatch(r"-?\d{1,30}", token) else token
