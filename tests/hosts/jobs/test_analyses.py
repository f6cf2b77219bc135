from dataclasses import replace
from itertools import count

from vbgm.cue.analysis import Analysis
from vbgm.hosts.jobs.analyses import video_analysis
from vbgm.media.file import MediaFile


def test_a_video_is_sent_again_only_when_it_or_its_tracks_change(tmp_path):
    video, looks = MediaFile.at(tmp_path / "v.mp4"), count(1)

    def look(file):
        return video_analysis(file, lambda: Analysis(next(looks))).duration_seconds

    video.path.write_bytes(b"first cut")
    assert [look(video), look(video), look(replace(video, audio_tracks=(2,)))] == [1, 1, 2]
    video.path.write_bytes(b"other cut")
    assert [look(video), look(video)] == [3, 3]
    video.path.unlink()
    assert [look(video), look(video)] == [4, 5]
