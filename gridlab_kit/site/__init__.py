"""Builds a course's website, its slides and its class sheets: python -m website."""
