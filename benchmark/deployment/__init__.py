"""Putting a method to work: exported models, and their answers on new files."""
