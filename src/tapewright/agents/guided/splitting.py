"""Cutting an English request into parts, one for each object that it acts on."""

import re

from tapewright.agents.guided.part import QUOTED, Part
from tapewright.agents.guided.vocabulary import GRAMMAR, is_among

_BREAK = re.compile(rf"{QUOTED}|\([^()]*\)|(?P<end>[.;?!](?=\s|$)|\n)|(?P<comma>[,:](?=\s))|\w+")
_JOINERS = ("and", "then", "with", "but")
_DETAILS = (
    *("width", "wide", "bits", "multiplicity", "implemented", "implementation", "value", "size"),
    *("vendor", "library", "name", "version", "protocol", "direction", "role", "message", "same"),
    *("backed", "call"),
)
_BEFORE_A_DETAIL = ("a", "an", "the", "its", "of", "default", "user", "defined", "memory")
_RANGE = re.compile(r"\b([A-Za-z_]+)(\d{1,4})(?:\s+(?:to|through)\s+|\s*\.\.+\s*)\1(\d{1,4})\b")
_RANGE_AFTER = re.compile(
    r"(?:,|\b(?:inputs|outputs|ports|targets|initiators|as|named|called))\s+$"
)
_ANNOUNCES_A_LIST = re.compile(
    r"\b(inputs|outputs|ports|targets|initiators|instances|parameters)"
    r"(\s+(to|of|on|in|from)\s+\S+)*\s*,\s*$"
)
_MOST_IN_A_RANGE = 256


def parts_of(request: str) -> list[Part]:
    text = _RANGE.sub(_spelled_out, request)
    cuts, sentence = [(0, 0)], 0
    for match in _BREAK.finditer(text):
        sentence += bool(match["end"])
        if match["end"] or match["comma"]:
            cuts.append((match.end(), sentence))
        elif is_among(match[0], _JOINERS):
            cuts.append((match.start(), sentence))
    parts: list[Part] = []
    for (start, sentence), (end, _) in zip(cuts, [*cuts[1:], (len(text), 0)], strict=True):
        part = Part(text[start:end], sentence)
        if parts and (not part.tokens or _is_a_detail(part) or _is_a_lead_in(parts[-1])):
            before = parts.pop()
            part = Part(before.text + part.text, sentence if part.tokens else before.sentence)
        parts.append(part)
    return [Part(each.text.strip(" \r\n\t,;"), each.sentence) for each in parts if each.tokens]


def _spelled_out(match: re.Match[str]) -> str:
    """`inputs a0 to a3` is a range, and `connect a0 to a3` is none."""
    stem, first, last = match[1], int(match[2]), int(match[3])
    is_range = ".." in match[0] or "through" in match[0]
    if not (is_range or _RANGE_AFTER.search(match.string[: match.start()][-20:])):
        return match[0]
    names = [f"{stem}{n:0{len(match[2])}}" for n in range(first, last + 1)]
    return ", ".join(names) if 1 < len(names) <= _MOST_IN_A_RANGE else match[0]


def _is_a_detail(part: Part) -> bool:
    """Such as `8 bits wide` or `with the value 3`, which say more of the object before them."""
    bare = all(each.isdecimal() or each in GRAMMAR for each in part.tokens)
    if bare and part.says("bit", "bits", "input", "output", "inout", "bidirectional"):
        return not part.says("with", "and")
    for token in part.tokens:
        if not (token.isdecimal() or is_among(token, (*_JOINERS, *_BEFORE_A_DETAIL))):
            return is_among(token, _DETAILS) and not (token == "same" and part.words)
    return False


def _is_a_lead_in(part: Part) -> bool:
    """Such as `and`, `In soc,`, `Add two inputs to uart:` or `Connect a` before `and b`."""
    if part.says("between", "connect") and not (
        part.says("to", "and", "with", "too") or "." in part.text.rstrip()[-1:]
    ):
        return True
    if part.text.endswith(":") or _ANNOUNCES_A_LIST.search(part.text):
        return True
    rest = [t for t in part.tokens if not is_among(t, _JOINERS)]
    return not rest or (len(rest) == 2 and rest[0].lower() in ("in", "on", "for", "inside", "to"))
