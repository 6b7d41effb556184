"""Writes random valid tile programs, each with a NumPy twin. See docs/testing.md."""
