"""Stored runs, and every score and statistic derived from them."""
