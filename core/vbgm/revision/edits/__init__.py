"""Taking back the notes that the user changed in a DAW or MuseScore."""
