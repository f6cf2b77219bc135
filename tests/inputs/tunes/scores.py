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


BACK = '<barline><repeat direction="backward"/></barline>'
FORWARD = '<barline location="left"><repeat direction="forward"/></barline>'


def ending(number, bar):
    start, stop = (
        f'<barline><ending number="{number}" type="{t}"/></barline>' for t in ("start", "stop")
    )
    return start + bar + stop


def mark(element):
    return f"<direction><direction-type>{element}</direction-type></direction>"


def words(text):
    return mark(f"<words>{text}</words>")


def key(sharps, mode=None):
    return f"<key><fifths>{sharps}</fifths>{f'<mode>{mode}</mode>' if mode else ''}</key>"


def harmony(root, kind="major", extra=""):
    alter = f"<root-alter>{root.count('#') - root.count('b')}</root-alter>"
    step = f"<root><root-step>{root[0]}</root-step>{alter}</root>"
    return f"<harmony>{step}<kind>{kind}</kind>{extra}</harmony>"


def write_score(path, *measures, **settings):
    path.write_text(score(*measures, **settings), encoding="utf-8")
    return path
