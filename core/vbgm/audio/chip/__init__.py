"""The NES's sound chip, and the driver that plays notes on it."""
