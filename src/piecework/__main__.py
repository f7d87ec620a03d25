"""Lets `python -m piecework` stand in for the command."""

from piecework.cli import main

main()
