"""Telling a request's everyday words from its names, in spite of typing slips."""

from collections.abc import Collection

from rapidfuzz.distance import OSA

_GRAMMAR_TEXT = """
about actually added again all also an and another any are as at backed be between bidirectional bit
bits both but by called can component components created does each for from has have implementation
implemented in initiator initiators inout input inputs inside instance instances instead interface
into is it its me multiplicity must my named new no now of on only onto output outputs own parameter
parameters pin please port ports same save should signal so subcomponent targets that the their them
then there these this those to too transactional was we what which wide with would you
"""
_COMMON_TEXT = """
a add array block build bus byte bytes call change connect connection contain containing contains
copies create default define delete disconnect do drive driven drop eight equal feed first five four
get give hold hook i instantiate just kb kib last library like link make master mb memory mib more
name need needs one out parent place plus protocol put remove replace role second set seven single
six size slave start take target three top two unit up update use user value vendor version want
width wire
"""
GRAMMAR = frozenset(_GRAMMAR_TEXT.split())
"""Never names."""
EVERYDAY = GRAMMAR | frozenset(_COMMON_TEXT.split())
"""The others are names only where a name is due, as in `an input start`."""
_SHORTEST_WITH_A_SLIP = 5


def is_among(token: str, words: Collection[str]) -> bool:
    """Capitals, digits and underscores mark a name, as in WIDTH and input2."""
    if (token.isupper() and len(token) > 1) or not token.isalpha():
        return False
    word = token.lower()
    return word in words or (word not in EVERYDAY and any(_is_a_slip(word, e) for e in words))


def _is_a_slip(word: str, meant: str) -> bool:
    """A short word with another letter is another word. With two letters swapped it is not."""
    is_swap = len(word) > 2 and sorted(word) == sorted(meant)
    return (len(meant) >= _SHORTEST_WITH_A_SLIP or is_swap) and is_one_off(word, meant)


def is_one_off(word: str, meant: str) -> bool:
    return OSA.distance(word.lower(), meant) == 1
