"""Benchmarks. `./run bench` builds the peers and runs them; docs/figures.md has the method."""
