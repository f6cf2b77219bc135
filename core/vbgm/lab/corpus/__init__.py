"""Folders of songs, read into what the models learn from."""
