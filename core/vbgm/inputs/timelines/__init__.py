"""Reading an editor's timeline, and finding its media."""
