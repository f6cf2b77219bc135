"""Training and measuring. Scoring imports nothing from here."""
