"""Setting up the adapters in Blender and REAPER."""
