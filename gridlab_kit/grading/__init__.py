"""Grading a class's notebooks."""
