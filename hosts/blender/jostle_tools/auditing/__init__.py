"""Auditing a set: the list of props that float, cross, are doubled or are buried, and their mending."""
