"""The largest jobs that vbgm takes on."""

from vbgm.support.errors import LimitError

# A WAV file's 32-bit sizes hold about six hours; the longest features run to four.
MAX_DURATION_SECONDS = 4 * 3600
# A video may differ from its cue by this much, as after a transcode.
MAX_DURATION_DRIFT_SECONDS = 0.25
# 8K cinema cameras record up to 8192 x 8192.
MAX_FRAME_PIXELS = 8192 * 8192
MAX_TAKES = 32
MAX_HITS = 10_000
MAX_SCENES = 1_000
# A feature's whole timeline, as XML, is some tens of megabytes. It has a few thousand shots, and
# ten times as many clips of sound.
MAX_TIMELINE_BYTES, MAX_SHOTS, MAX_CLIPS = 50_000_000, 20_000, 100_000
# Sequences inside one another, and clips of picture or of sound that play at the same moment.
MAX_NESTING, MAX_CLIPS_AT_ONCE = 32, 256
# Four hours of 4/4 at the slowest tempo.
MAX_BARS = 2_400
# An hour of 1080p ProRes 422 HQ is about 100 GB.
MAX_UPLOAD_BYTES = 128 * 10**9


def check_duration(seconds: float) -> None:
    """Refuse a picture, or music with none, that is too long."""
    if seconds > MAX_DURATION_SECONDS:
        hours = MAX_DURATION_SECONDS // 3600
        raise LimitError(f"the length is over {hours} hours, the limit; score it in parts")


def check_frame_size(width: int, height: int) -> None:
    """Refuse a frame that is too large."""
    if width * height > MAX_FRAME_PIXELS:
        raise LimitError(f"frames of {width}x{height} are past the limit of 8192x8192 pixels")


def check_upload(size_bytes: int, limit_bytes: int = MAX_UPLOAD_BYTES) -> None:
    """Refuse an upload that is too large."""
    if size_bytes > limit_bytes:
        raise LimitError(
            f"the upload is past the limit of {limit_bytes / 1e6:,.0f} MB; send a smaller copy"
        )
