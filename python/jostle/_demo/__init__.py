"""The demo: scenes made in code, what Jostle does to them, and pictures of it."""
