"""Dressing a set: drop, settle, separate, pour, and find what overlaps."""
