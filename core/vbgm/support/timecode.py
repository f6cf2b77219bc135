"""Frame rates as exact fractions, and SMPTE timecode, with and without dropped frames."""

import re
from fractions import Fraction
from functools import lru_cache

from vbgm.support.errors import InputError

_TIMECODE = re.compile(r"(\d{1,2})[:;](\d\d)[:;](\d\d)[:;](\d{2,3})")
# 23.98 is this near to 24000/1001, as a share of it, and 24 is four times as far.
_ROUNDED_RATE_SHARE = 2.5e-4


def standard_rate(rate: float) -> Fraction:
    """The nearest rate that timecode can count: a whole one, or one of NTSC's."""
    whole, ntsc = Fraction(max(round(rate), 1)), Fraction(1000 * max(round(rate * 1.001), 1), 1001)
    return min(whole, ntsc, key=lambda each: abs(each - rate))


@lru_cache(maxsize=64)
def exact_rate(rate: float) -> Fraction:
    """The fraction that a rate in decimals stands for, as 29.97 does for 30000/1001."""
    standard = standard_rate(rate)
    near = abs(standard / rate - 1) < _ROUNDED_RATE_SHARE
    return standard if near else Fraction(rate).limit_denominator(1001)


def can_drop(rate: float | Fraction) -> bool:
    """Whether timecode at this rate may be drop-frame: 29.97, 59.94 and 119.88."""
    return standard_rate(float(rate)).denominator > 1 and not round(rate) % 30


def is_timecode(text: str) -> bool:
    """Whether a time is SMPTE timecode, which counts from the timeline's start and not from 0."""
    return bool(_TIMECODE.fullmatch(text.strip()))


def frame_of(timecode: str, rate: float | Fraction) -> int:
    """The number of frames since 00:00:00:00. With a semicolon, it is drop-frame."""
    match, counted = _TIMECODE.fullmatch(timecode.strip()), max(round(rate), 1)
    hours, minutes, seconds, frames = map(int, match.groups()) if match else (0, 60, 0, 0)
    too_long = match and len(match[4]) > 2 and counted <= 100
    if minutes > 59 or seconds > 59 or frames >= counted or too_long:
        raise InputError(f"{timecode} is not a timecode at {float(rate):.5g} frames a second")
    minutes += 60 * hours
    number = (60 * minutes + seconds) * counted + frames
    if ";" not in timecode:
        return number
    if counted % 30:
        raise InputError(
            f"{timecode} is drop-frame timecode, but the picture"
            f" has {float(rate):.5g} frames a second"
        )
    dropped = counted // 15
    if minutes % 10 and not seconds and frames < dropped:
        raise InputError(f"{timecode} does not exist in drop-frame timecode")
    return number - dropped * (minutes - minutes // 10)


def timecode_of(frame: int, rate: float | Fraction, *, drop: bool = False) -> str:
    """The reverse of `frame_of`. It starts again after 24 hours."""
    counted, drop = max(round(rate), 1), drop and can_drop(rate)
    if drop:
        dropped = counted // 15
        tens, into = divmod(frame, 600 * counted - 9 * dropped)
        frame += dropped * (9 * tens + max(into - dropped, 0) // (60 * counted - dropped))
    seconds, frames = divmod(frame, counted)
    clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}{';' if drop else ':'}{frames:02}"


def stated_frame(timecode: str | None, rate: float | Fraction) -> int:
    """As `frame_of`, for what a file states: 0 if it has no timecode that fits its rate."""
    try:
        return frame_of(timecode, rate) if timecode else 0
    except InputError:
        return 0
