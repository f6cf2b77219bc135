"""The theme model: two small recurrent networks, for chords and for a tune over them."""
