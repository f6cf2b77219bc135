"""What a change to a cue keeps."""
