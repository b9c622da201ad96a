"""A dice service that nobody has to take on trust.

The public Python API is `terning.client` and `terning.dice`.
"""
