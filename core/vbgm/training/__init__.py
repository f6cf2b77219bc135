"""Corpora, the PyTorch model and its training. Nothing else imports torch."""
