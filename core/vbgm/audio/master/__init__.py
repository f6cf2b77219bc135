"""The level of the whole mix: compression, loudness, ducking and the limiter."""
