"""The adapters for Blender, REAPER and MuseScore."""
