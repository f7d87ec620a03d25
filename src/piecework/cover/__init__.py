"""Exhaustive search in resumable units, and exact cover by it."""
