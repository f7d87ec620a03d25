"""Count how often the network finds the way up of pictures that are upright. Usage: upright.py PICTURES..."""

import sys
from pathlib import Path

from commands import heading, row

from piecework.core.photos import find_pictures
from piecework.core.pictures import load_picture
from piecework.jigsaw.upright import upright_log_odds


def main() -> None:
    paths = find_pictures([Path(each) for each in sys.argv[1:]])
    right = sum(upright_log_odds(load_picture(path).pixels).argmax() == 0 for path in paths)
    heading("Pictures", "The right way up")
    row(len(paths), right)


if __name__ == "__main__":
    main()
