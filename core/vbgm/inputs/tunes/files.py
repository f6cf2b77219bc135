"""Reading a piece of the user's, whatever program saved it."""

import tempfile
from pathlib import Path

from vbgm.inputs.tunes.musescore import convert, find_musescore
from vbgm.music.midi import MidiPiece
from vbgm.music.musicxml import MAX_SCORE_BYTES, read_musicxml
from vbgm.support.errors import InputError
from vbgm.support.files import read_bytes, read_start
from vbgm.support.scratch import scratch_folder

MUSESCORE_SUFFIXES = (".mscz", ".mscx")


def read_music(path: Path, musescore: Path | None = None) -> MidiPiece:
    """MIDI, MusicXML or MuseScore's own file, which needs that program: by default the newest."""
    start = read_start(path, 4096)
    if path.suffix.lower() in MUSESCORE_SUFFIXES:
        advice = f"or export {path.name} from it as MusicXML"
        with scratch_folder(Path(tempfile.gettempdir()), "vbgm-", private=True) as folder:
            score = folder / "score.musicxml"
            convert(musescore or find_musescore(None, advice), path, score, advice)
            return read_musicxml(read_bytes(score, MAX_SCORE_BYTES), path)
    if b"MThd" in start[:256] and not start.startswith(b"PK"):
        return MidiPiece.read(path)
    if start.startswith(b"PK") or b"<" in start[:8] or start.lstrip().startswith(b"<"):
        return read_musicxml(read_bytes(path, MAX_SCORE_BYTES), path)
    raise InputError(f"{path} is not a MIDI, MusicXML or MuseScore file")
