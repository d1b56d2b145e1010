"""The connections that a part of a request could mean. No port is offered that nobody named."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

from tapewright.agents.guards import PARENT
from tapewright.agents.guided.situation import Form, Situation

_FEEDING = ("out", "initiator", "mirroredTarget")
_FED = ("in", "target", "mirroredInitiator")


class _Port(NamedTuple):
    instance: str
    component: str
    name: str
    direction: str
    """For a port of the parent, the opposite of its own."""


class _End(NamedTuple):
    port: _Port
    selection: str
    """The port's name, with any bits that the user selected."""
    distance: int
    """0 if the part names the port and its owner, and more the further back they were named."""


def _ports(details: dict[str, Any]) -> Iterator[_Port]:
    opposite = dict(zip((*_FEEDING, *_FED), (*_FED, *_FEEDING), strict=True))
    for each in (*details.get("ports", []), *details.get("interfaces", [])):
        direction = each.get("direction") or each["mode"]
        own = details["component"].split(":")[2]
        yield _Port(PARENT, own, each["name"], opposite.get(direction, direction))
    for child in details.get("subcomponents", []):
        for name, words in child["ports"].items():
            direction = words.partition(",")[0].split()[-1]
            yield _Port(child["instance"], child["component"].split(":")[2], name, direction)


def _ends(now: Situation, ports: list[_Port]) -> list[_End]:
    """Earlier words supply an end only if the part has no word that may be an unknown name."""
    known = {*now.library, *(name for port in ports for name in port)}
    strange = {*now.part.words} - {now.part.tokens[0], *now.part.after("and", "then"), *known}
    parts = [now.part] if strange else [now.part, *now.earlier_parts()]
    ages: dict[str, int] = {}
    uses: dict[str, list[tuple[int, str, str]]] = {}
    for age, part in enumerate(parts):
        for token in part.tokens:
            owner, _, selection = token.rpartition(".")
            ages.setdefault(owner or token, age)
            uses.setdefault(selection.partition("[")[0], []).append((age, owner, selection))
    ends: dict[_Port, _End] = {}
    for port in ports:
        names = (port.instance, port.component)
        # An instance's own name is a surer sign than its component's.
        named = [2 * ages[each] + rank for rank, each in enumerate(names) if each in ages]
        named = [0] if port.instance == PARENT else named
        for age, owner, selection in uses.get(port.name, []):
            if owner in names or (named and not owner):
                ends.setdefault(port, _End(port, selection, 4 * age + min([0] if owner else named)))
    for word, directions in (("output", _FEEDING), ("input", _FED)):
        for owner in ages if now.part.says(word) and not strange else ():
            own = [e for e in ports if owner in e[:2] and e.instance != PARENT]
            only = [each for each in own if each.direction in directions]
            if len(only) == 1 and not ages[owner]:
                ends.setdefault(only[0], _End(only[0], only[0].name, 2))
    return list(ends.values())


def _nearest(now: Situation, details: dict[str, Any], *, existing: bool) -> Iterator[Form]:
    if now.calls_for_part:
        return
    ports = list(_ports(details))
    said = {word.partition("[")[0] for token in now.part.tokens for word in token.split(".")}
    said &= {name for port in ports for name in (port.instance, port.name)} - {PARENT}
    nets = [{each["source"], *each["targets"]} for each in details.get("connections", [])]
    by_distance: dict[int, list[Form]] = {}
    for source, target in permutations(_ends(now, ports), 2):
        ends = {f"{each.port.instance}.{each.selection}" for each in (source, target)}
        if (
            source.port.direction not in _FED
            and target.port.direction not in _FEEDING
            and said <= {*source.port, *target.port}
            and (any(ends <= net for net in nets) if existing else said or now.part.says("only"))
        ):
            by_distance.setdefault(source.distance + target.distance, []).append(
                {
                    "source_instance": [source.port.instance],
                    "source_port": [source.selection],
                    "target_instance": [target.port.instance],
                    "target_port": [target.selection],
                }
            )
    yield from by_distance.get(min(by_distance, default=0), [])


def possible_connections(now: Situation, details: dict[str, Any]) -> Iterator[Form]:
    return _nearest(now, details, existing=False)


def existing_connections(now: Situation, details: dict[str, Any]) -> Iterator[Form]:
    return _nearest(now, details, existing=True)
