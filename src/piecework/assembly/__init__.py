"""Scores between the sides of four-sided pieces become boards. Nothing here knows what a piece looks like."""
