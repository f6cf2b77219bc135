"""The CMT paper's way to compose: every bar is sampled in turn. Its presets and tables use it."""
