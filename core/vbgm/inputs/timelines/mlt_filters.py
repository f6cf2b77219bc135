"""What the filters and links on an MLT service do to its speed, its level and its framing."""

import re
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

from vbgm.inputs.timelines.content import Reading, Slot, constant, factor_of, product, steady
from vbgm.media.timelines.mlt import Project, properties_of
from vbgm.media.timelines.timeline import Corners, Framing

# The property that holds a picture's place, as "x y width height opacity".
_RECTANGLES = {"qtblend": "rect", "affine": "transition.rect"}
_TEXTS = ("dynamictext", "qtext", "text", "timer", "avfilter.subtitles", "subtitle")
# How the names start of filters that change nothing in the picture.
_UNSEEN = (
    *("audiolevel", "panner", "mono", "channel", "ladspa", "sox", "lv2", "vst2", "rnnoise"),
    *("loudness", "dynamic_loudness", "subtitle_feed", "resample", "swresample"),
)


def filtered_slot(
    holder: Element, project: Project, reading: Reading, *, seen: bool
) -> Slot | None:
    """A slot that does to a service what its filters do; None if they do nothing that is read."""
    slot = Slot()
    for each in holder:
        settings = properties_of(each) if each.tag in ("filter", "link") else {"disable": "1"}
        service = settings.get("mlt_service", "")
        hidden = "internal_added" in settings and service not in ("volume", *_TEXTS)
        if hidden or settings.get("disable") == "1":
            continue
        keys = _Keys(settings, project)
        if service == "timeremap":
            slot = slot._replace(times=_remapped(keys) or slot.times)
        elif service == "volume":
            slot = slot._replace(gain=product(slot.gain, _gain(keys)))
        elif not seen or service.startswith(_UNSEEN):
            continue
        elif service == "brightness" and "fade" in keys.name.lower():
            # With no track under it, a fade of the light and one of the opacity look the same.
            fade = product(
                *(keys.numbers(n) if "=" in settings.get(n, "") else () for n in ("level", "alpha"))
            )
            slot = slot._replace(opacity=product(slot.opacity, fade))
        elif service == "brightness" and "opacity" in keys.name.lower():
            slot = slot._replace(opacity=product(slot.opacity, keys.numbers("alpha")))
        elif places := keys.texts(_RECTANGLES.get(service, "")):
            rectangles = [(at, _rectangle(text, project)) for at, text in places]
            opacity = tuple((at, level) for at, (_, level) in rectangles)
            framing = rectangles[0][1][0]
            slot = slot._replace(opacity=product(slot.opacity, opacity), framing=framing)
            slot = slot if settings.get("compositing", "0") == "0" else reading.blended(slot)
            if any(other != framing for _, (other, _) in rectangles):
                reading.cannot_show("effect", keys.name)
        elif service == "cairoblend_mode":
            slot = slot if settings.get("mode", "normal") == "normal" else reading.blended(slot)
        elif service == "freeze":
            slot = slot._replace(times=steady(0, keys.seconds(settings.get("frame", "0")), 0))
        else:
            reading.cannot_show("title" if service in _TEXTS else "effect", keys.name)
    return None if slot == Slot() else slot


class _Keys:
    """A filter's keyframes, in the time of the service that it is on."""

    def __init__(self, settings: dict[str, str], project: Project) -> None:
        self.settings, self._project = settings, project
        names = ("kdenlive_id", "shotcut:filter", "mlt_service")
        self.name = next(filter(None, map(settings.get, names)), "")
        self.start_seconds = self.seconds(settings.get("in", "0"))
        self._frames = (
            project.frame(settings.get("out", "0")) + 1 - project.frame(settings.get("in", "0"))
        )

    def seconds(self, position: str) -> float:
        """The time of a position."""
        return float(self._project.frame(position) / self._project.frame_rate)

    def texts(self, name: str) -> list[tuple[float, str]]:
        """Each keyframe's time and value."""
        keys = self._project.keyframes(self.settings.get(name, ""), self._frames)
        return [(self.start_seconds + float(at / self._project.frame_rate), v) for at, v in keys]

    def numbers(self, name: str) -> Corners:
        """The same, for a number."""
        return tuple((at, _number(text)) for at, text in self.texts(name))


def _gain(keys: _Keys) -> Corners:
    if "level" in keys.settings:
        return tuple((at, factor_of(db)) for at, db in keys.numbers("level"))
    # With an end, it is a fade, which makes no difference to where the dialogue is.
    gain = "" if "end" in keys.settings else keys.settings.get("gain", "").strip().lower()
    if not re.fullmatch(r"-?[\d.,]+ ?(db)?", gain):
        return ()
    return constant(factor_of(_number(gain[:-2])) if gain.endswith("db") else _number(gain))


def _remapped(keys: _Keys) -> Corners:
    if speeds := keys.numbers("speed_map"):
        speeds = ((keys.start_seconds, speeds[0][1]), *speeds, (speeds[-1][0] + 1, speeds[-1][1]))
        steps = ((b - a) * (first + last) / 2 for (a, first), (b, last) in pairwise(speeds))
        played = accumulate(steps, initial=keys.start_seconds)
        return tuple(zip((at for at, _ in speeds), played, strict=True))
    times = keys.numbers("time_map") or keys.numbers("map")
    held = (*times, (times[-1][0] + 1, times[-1][1])) if times else ()
    return tuple((at, keys.start_seconds + own) for at, own in held)


def _rectangle(text: str, project: Project) -> tuple[Framing, float]:
    """A picture's framing and opacity."""
    width, height = (float(project.profile.get(side, 1)) for side in ("width", "height"))
    wholes = (width, height, width, height, 1.0)
    left, top, wide, high, opacity, *_ = (
        *(
            _number(part[:-1]) / 100 if part.endswith("%") else _number(part) / whole
            for part, whole in zip(re.findall(r"-?[\d.]+%?", text), wholes, strict=False)
        ),
        1.0,
    )
    return Framing(max(wide, high), left + wide / 2 - 0.5, top + high / 2 - 0.5), min(opacity, 1.0)


def _number(text: str) -> float:
    """An old project has decimals as its user's language writes them."""
    return float(text.replace(",", "."))
