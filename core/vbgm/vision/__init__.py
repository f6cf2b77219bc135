"""From a video, or a host's frames, to its `Rhythm`."""
