"""Each channel played, put through its strip and room, and summed."""
