"""Which token may come next, so that every bar is valid and forced counts come out exact."""

from collections.abc import Collection

from vbgm.models.tokens.echo import Place
from vbgm.models.tokens.stream import Stream
from vbgm.models.tokens.vocabulary import MAX_PARTS


def next_places(
    stream: Stream, required: Collection[Place], free_parts: int
) -> dict[int, list[int]]:
    """The parts that may play next, by tick.

    Whichever is taken, the bar can still reach its density exactly, visit every `required` place,
    and give each of its parts a note. Parts outside the mask `free_parts` play on required places
    alone.
    """
    here = (stream.tick, stream.part)
    ahead = sorted(place for place in required if place > here)
    limit = ahead[0] if ahead else (stream.plan.ticks - 1, MAX_PARTS)
    required_ticks = {tick for tick, _ in ahead}
    owed = stream.parts_due & free_parts
    for _, part in ahead:
        owed &= ~(1 << part)

    places = {}
    for tick in range(max(stream.tick, 0), limit[0] + 1):
        left = stream.density_left - (tick != stream.tick)
        if not sum(later > tick for later in required_ticks) <= left < stream.plan.ticks - tick:
            continue
        parts = []
        for part in range(MAX_PARTS):
            if here < (tick, part) <= limit and (free_parts >> part & 1 or (tick, part) == limit):
                parts.append(part)
                # On the bar's last tick, a part that has not played yet cannot be passed over.
                if not left and owed >> part & 1:
                    break
        if parts:
            places[tick] = parts
    return places


def may_close(stream: Stream, required: Collection[Place], free_parts: int) -> bool:
    """Whether the bar has met all that is asked of it."""
    here = (stream.tick, stream.part)
    unmet = stream.density_left or stream.parts_due & free_parts
    return not unmet and all(place <= here for place in required)
