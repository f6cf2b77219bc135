"""A clip's level and framing, which Resolve and Premiere each put in OpenTimelineIO's metadata."""

from fractions import Fraction

from vbgm.inputs.timelines.content import Reading, Slot, constant, factor_of, product
from vbgm.media.timelines.otio import PREMIERE, RESOLVE, Json, metadata_of, schema_of
from vbgm.media.timelines.timeline import Corners, Framing

_BLEND_MODE = "composite mode"
# The field of `Framing` that each of Resolve's settings is, and its sign.
_FRAMINGS = {
    "transformationZoomX": ("zoom", 1),
    "transformationPan": ("right", 1),
    "transformationTilt": ("down", -1),
}


def ramp_of(effect: Json) -> Corners:
    """Resolve's changes of speed within a clip, as seconds of the retimed clip and of its file."""
    keys = metadata_of(effect, RESOLVE).get("Key Frames")
    if schema_of(effect) != "TimeEffect" or not isinstance(keys, list):
        return ()
    corners = {float(at): float(own) for at, own, *_ in keys}
    return tuple(sorted(corners.items())) if len(corners) > 1 else ()


def with_effects(item: Json, slot: Slot, rate: Fraction, reading: Reading | None) -> Slot:
    """An item's slot with its effects, but for its speed. Any others are noted in `reading`."""
    for effect in item.get("effects") or ():
        resolve = metadata_of(effect, RESOLVE)
        retimes = "time_scalar" in effect or ramp_of(effect)
        if False in (effect.get("enabled"), resolve.get("Enabled")) or retimes:
            continue
        if resolve:
            slot, others = _with_resolves(resolve, slot, float(1 / rate))
        else:
            slot, others = _with_premieres(metadata_of(effect, PREMIERE), slot)
        settings = resolve.get("Parameters") or ()
        modes = (s.get("Parameter Value") for s in settings if s.get("Parameter ID") == _BLEND_MODE)
        if reading and any(modes):
            slot = reading.blended(slot)
        if others and reading:
            names = (resolve.get("Effect Name"), effect.get("effect_name"), effect.get("name"))
            reading.cannot_show("effect", next(filter(None, names), ""))
    return slot


def _with_resolves(effect: Json, slot: Slot, frame_seconds: float) -> tuple[Slot, bool]:
    """Resolve lists all its effects for every clip. Also says if any other setting is used."""
    others = "Key Frames" in effect
    for setting in effect.get("Parameters") or ():
        name, value = setting.get("Parameter ID"), setting.get("Parameter Value")
        keys = {
            float(at): key.get("Value") for at, key in (setting.get("Key Frames") or {}).items()
        }
        corners = [
            (slot.start_seconds + at * frame_seconds, keys.get(at, value))
            for at in sorted(keys or [0])
        ]
        if name == "volume":
            gain = tuple((at, factor_of(db)) for at, db in corners)
            slot = slot._replace(gain=product(slot.gain, gain))
        elif name == "opacity":
            opacity = tuple((at, percent / 100) for at, percent in corners)
            slot = slot._replace(opacity=product(slot.opacity, opacity))
        elif name in ("videoFaderIn", "videoFaderOut") and value:
            edge, way = (slot.start_seconds, 1) if name.endswith("In") else (slot.end_seconds, -1)
            fade = tuple(sorted([(edge, 0.0), (edge + way * value * frame_seconds, 1.0)]))
            slot = slot._replace(opacity=product(slot.opacity, fade))
        elif name in _FRAMINGS:
            field, sign = _FRAMINGS[name]
            framing = slot.framing._replace(**{field: sign * float(corners[0][1])})
            slot, others = slot._replace(framing=framing), others or len(keys) > 1
        elif name not in ("transformationZoomY", _BLEND_MODE):
            others |= bool(keys) or value != setting.get("Default Parameter Value", value)
    return slot, others


def _with_premieres(effect: Json, slot: Slot) -> tuple[Slot, bool]:
    """Premiere gives every clip its Opacity and Motion. Also says if this is another effect."""
    values = {
        setting.get("DisplayName"): setting["StartValue"].get("Value")
        for setting in effect.get("Parameters") or ()
        if setting.get("StartValue")
    }
    if effect.get("MatchName") == "AE.ADBE Opacity":
        slot = slot._replace(opacity=constant(values.get("Opacity", 100) / 100))
    place = values.get("Position") if effect.get("MatchName") == "AE.ADBE Motion" else None
    # Its scale is of the file's own pixels, so in the centre it is most likely there to fit them.
    if place and (place["X"], place["Y"]) != (0.5, 0.5):
        zoom = values.get("Scale", 100) / 100
        slot = slot._replace(framing=Framing(zoom, place["X"] - 0.5, place["Y"] - 0.5))
    return slot, not effect.get("IsIntrinsic")
