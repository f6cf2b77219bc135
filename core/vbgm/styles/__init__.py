"""What each genre sounds like: a TOML file for each, and the sounds that they name."""
