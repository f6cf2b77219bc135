"""Pairing gameplay clips with the NES pieces that play in them, as NES-VMDB was built."""
