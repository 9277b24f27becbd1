"""Writes the package that `new-plugin` starts a contributor with."""
