"""What `--like` hears in songs that it was not fitted to, played by FluidSynth.

python -m benchmarks.listening LAKH UNDERSCORE CACHE
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path

from vbgm.cue.temp_track import TempTrack
from vbgm.inputs.temp_track import listen
from vbgm.lab.listening.excerpts import Excerpt, song_sets
from vbgm.lab.listening.recordings import recording
from vbgm.lab.sounds.recording import SOUNDFONT
from vbgm.support.errors import InputError


def marks(song: Excerpt, heard: TempTrack | None) -> dict[str, bool]:
    """Right or wrong, on each count for which the song's truth is known. A refusal is wrong."""
    ratio = heard.tempo_bpm / song.tempo_bpm if heard else 0
    found = {
        "tempo within 4%, or half or double": any(abs(ratio / k - 1) <= 0.04 for k in (0.5, 1, 2)),
        "tempo within 4%": abs(ratio - 1) <= 0.04,
        f"metre, of {song.metre}": bool(heard and heard.metre == song.metre),
    }
    if song.major_tonic is not None:
        key = heard.key if heard else None
        related = bool(key and (key.tonic + 3 * key.minor) % 12 == song.major_tonic)
        found["key or its relative"] = related
        if song.minor is not None:
            mode = "minor" if song.minor else "major"
            found[f"key and mode, of {mode}"] = bool(key and related and key.minor == song.minor)
    if song.swing:
        found["swing within 0.25, of swung"] = bool(heard and abs(heard.swing - song.swing) <= 0.25)
    elif song.metre != "6/8":
        found["no swing, of straight"] = bool(heard and not heard.swing)
    return found


def main(lakh: Path, underscore: Path, cache: Path) -> None:
    """Print each set's marks, and what each feel was heard as."""
    sets = song_sets(lakh, underscore, bands=120, of_each_feel=25, held_out=True)
    for name, songs in sets.items():
        results: defaultdict[str, list[bool]] = defaultdict(list)
        feels: Counter[str] = Counter()
        for song in songs:
            try:
                heard = listen(recording(song, SOUNDFONT, cache))
                feel = "swung" if heard.swing and heard.metre == "4/4" else heard.metre
            except InputError:
                heard, feel = None, "refused"
            feels[f"{song.feel} as {feel}"] += 1
            for count, right in marks(song, heard).items():
                results[count].append(right)
        print(f"{name}: {dict(sorted(feels.items()))}")
        for count, rights in sorted(results.items()):
            print(
                f"  {count:<36} {sum(rights):3} of {len(rights):3} {sum(rights) / len(rights):5.0%}"
            )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    for name in ("lakh", "underscore", "cache"):
        parser.add_argument(name, type=Path)
    main(**vars(parser.parse_args()))
