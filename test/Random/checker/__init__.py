"""Runs generated programs and compares them with their twins."""
