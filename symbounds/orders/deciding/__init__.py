"""Trusted: the series of functions, the ways to approach a limit, and the proof or refutation of a claim."""
