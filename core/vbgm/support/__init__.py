"""What every layer needs, and that knows nothing of music or pictures."""
