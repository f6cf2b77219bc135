"""What the adapters for Blender and REAPER need of vbgm."""
