"""Curves in millimetres, for whatever draws or cuts a puzzle."""
