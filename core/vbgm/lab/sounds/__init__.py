"""Measures real notes, for the tables from which the acoustic instruments are synthesised."""
