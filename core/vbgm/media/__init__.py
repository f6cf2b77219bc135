"""Reading media files: their frames and sound, on one clock that starts at the first frame."""
