"""Jobs from a DAW, whose MIDI items the user can edit, split and move."""
