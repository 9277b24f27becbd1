"""Signals and their context: recordings, windows, the machine and its speed."""
