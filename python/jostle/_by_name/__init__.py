"""The engine's calls in terms of names, for a live stage and for the command line's files alike.

Each works on a `Binding`, and returns what its caller must write.
"""
