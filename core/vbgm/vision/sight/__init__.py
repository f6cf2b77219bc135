"""Recognising what a picture shows, with the image half of SigLIP (Zhai et al., 2023)."""
