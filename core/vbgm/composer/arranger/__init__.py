"""An outline's bars, planned: their chords, who plays, and which earlier bar each follows."""
