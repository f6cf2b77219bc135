"""Songs whose tempo, key and metre are known, and the fit of `vbgm.inputs.temp_track` to them."""
