"""An editor's timeline: what it holds, how it plays, and what each format's files look like."""
