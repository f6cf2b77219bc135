"""Small MusicXML scores, with four divisions to the quarter note."""


def note(name, ticks=4, extra=""):
    """`name` is like ``C4`` or ``F#5``, or ``-`` for a rest."""
    alter = name.count("#") - name.count("b")
    pitch = (
        f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    )
    return f"<note>{extra}{'<rest/>' if name == '-' else pitch}<duration>{ticks}</duration></note>"


def notes(names, ticks=4):
    return "".join(note(name, ticks) for name in names.split())


def score(*measures, metre=(4, 4), attributes="", entry=""):
    first = (
        f"<attributes><divisions>4</divisions><time><beats>{metre[0]}</beats>"
        f"<beat-type>{metre[1]}</beat-type></time>{attributes}</attributes>"
    )
    bars = "".join(f"<measure>{first * (not at)}{bar}</measure>" for at, bar in enumerate(measures))
    return (
        '<?xml version="1.0"?><score-partwise><part-list><score-part id="P1">'
        f'<part-name>Tune</part-name>{entry}</score-part></part-list><part id="P1">{bars}</part>'
        "</score-partwise>"
    )
