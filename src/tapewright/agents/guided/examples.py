"""What the model is shown before the request: the rules, and parts with the call for each."""

from typing import Any, NamedTuple

from tapewright.agents.guided.choices import NOTHING
from tapewright.agents.guided.situation import FULL_NAME

RULES = f"""You turn each part of a request into one tool call, as JSON. These are the tools:
{{tools}}
- {NOTHING}(): The part asks for nothing that is left to do, or that a tool can do."""

_SIGNAL = ("component", "name", "direction", "width", "multiplicity")
_BUS = ("component", "name", "role", "protocol", "multiplicity")
_MEMORY = (*_BUS[:4], "implementation", "memory_name", "memory_size")
_VALUE = ("component", "name", "value")
_INSTANCE = ("subcomponent", "component", "instance")
_ENDS = ("component", "source_instance", "source_port", "target_instance", "target_port")

_EXAMPLES: list[tuple[str, str, tuple[str, ...], tuple[object, ...]]] = [
    ("Make bell:demo:chime:0.1", "create_component", FULL_NAME, ("bell", "demo", "chime", "0.1")),
    ("with the 12-bit outputs tone", "add_signal_port", _SIGNAL, ("chime", "tone", "out", 12)),
    ("and pitch", "add_signal_port", _SIGNAL, ("chime", "pitch", "out", 12)),
    ("an AHB target regs", "add_transactional_port", _BUS, ("chime", "regs", "target", "AHB")),
    ("and a parameter VOICES of 6.", "add_user_parameter", _VALUE, ("chime", "VOICES", 6)),
    ("Then save it.", "save_component", ("component",), ("chime",)),
    ("In tower, add chime as u_top", "add_subcomponent", _INSTANCE, ("chime", "tower", "u_top")),
    ("and gong as u_low", "add_subcomponent", _INSTANCE, ("gong", "tower", "u_low")),
    (
        "and drive its strike from the top-level port hit.",
        "add_connection",
        _ENDS,
        ("tower", "hierarchical", "hit", "u_low", "strike"),
    ),
    ("The GAIN of gong must be 5.", "set_parameter_value", _VALUE, ("gong", "GAIN", 5)),
    ("No, make it 7.", "set_parameter_value", _VALUE, ("gong", "GAIN", 7)),
    ("Delete the port mute", "remove_port", _VALUE, ("gong", "mute")),
    ("and the parameter ECHO", "remove_parameter", _VALUE, ("gong", "ECHO")),
    ("and save.", "save_component", ("component",), ("gong",)),
    ("Thanks, that was quick.", NOTHING, (), ()),
    (
        "Give gong an OBI target s_wave that is a memory named table of 512 bytes.",
        "add_transactional_port",
        _MEMORY,
        ("gong", "s_wave", "target", "OBI", "memory", "table", 512),
    ),
    (
        "Take u_old out of tower.",
        "remove_subcomponent",
        ("component", "instance"),
        ("tower", "u_old"),
    ),
    (
        "Disconnect u_top.tone from u_low.level.",
        "remove_connection",
        _ENDS,
        ("tower", "u_top", "tone", "u_low", "level"),
    ),
    ("What ports does gong have?", "get_component_details", ("component",), ("gong",)),
    (
        "chime needs a 3-bit input keys of multiplicity 5.",
        "add_signal_port",
        _SIGNAL,
        ("chime", "keys", "in", 3, 5),
    ),
    ("Now remove it.", "remove_port", _VALUE, ("chime", "keys")),
    ("Print the manual of gong.", NOTHING, (), ()),
]


class Example(NamedTuple):
    part: str
    tool: str
    arguments: dict[str, Any]


EXAMPLES = [
    Example(part, tool, dict(zip(names, values, strict=False)))
    for part, tool, names, values in _EXAMPLES
]
