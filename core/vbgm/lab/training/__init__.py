"""Training a network, and exporting it as a model folder."""
