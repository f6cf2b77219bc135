"""Doing the jobs that Blender and REAPER ask for."""
