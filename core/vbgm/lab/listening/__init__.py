"""Songs whose tempo, key and metre are known, and the fit of `vbgm.listening` to them."""
