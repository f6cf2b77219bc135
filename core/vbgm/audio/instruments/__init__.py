"""The pitched instruments, synthesised from numbers alone. `player.note_player` plays them."""
