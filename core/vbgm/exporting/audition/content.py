"""What the page says of a take. The scripts in ``web/`` read these fields."""

from vbgm.cue.levels import video_gain
from vbgm.cue.score import Cue
from vbgm.exporting.audition.commands import Json, commands_by_shell
from vbgm.exporting.audition.sources import PageTake, Video
from vbgm.exporting.report import headline, summary


def described(entry: PageTake, video: Video | None) -> Json:
    """A take's name, summary, timeline and commands."""
    if not entry.cue:
        return {"name": entry.name, "headline": "Sound file", "summary": str(entry.path.absolute())}
    return {
        "name": entry.name,
        "headline": headline(entry.cue),
        "summary": summary(entry.cue).partition("\n")[2],
        "seconds": entry.seconds,
        "offPicture": bool(video and not video.fits(entry)),
        "ownGain": video_gain(entry.cue.brief.levels),
        "commands": commands_by_shell(entry, video if video and video.fits(entry) else None),
        **_timeline(entry.cue),
    }


def _timeline(cue: Cue) -> Json:
    sheet, lead_in = cue.sheet, cue.sheet.tempo_map.lead_in_bars
    edges = [*sheet.tempo_map.bar_seconds[lead_in:-1], sheet.end_seconds]
    return {
        "firstBar": lead_in + 1,
        "barEdges": [round(seconds, 3) for seconds in edges],
        "scenes": [
            {
                "start": scene.start_seconds,
                "end": scene.end_seconds,
                "name": scene.name or ("silent" if scene.silent else f"{scene.mood} {scene.genre}"),
                "detail": f"{scene.key}: {', '.join(scene.instruments)}",
                "silent": scene.silent,
            }
            for scene in sheet.scenes
        ],
        "hits": [
            {"seconds": hit.seconds, "name": hit.label, "cut": hit.detected, "problem": hit.problem}
            for hit in sheet.hits
        ],
    }
