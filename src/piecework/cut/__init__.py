"""Design jigsaws for a laser cutter, and check and repair anyone's."""

from piecework.cut.cards import card
from piecework.cut.checking import check, repair
from piecework.cut.faults import Fault
from piecework.cut.making import make
from piecework.cut.report import Report
from piecework.cut.sheets import Pen
from piecework.cut.whimsies import PlacedWhimsy, Whimsy

__all__ = ["Fault", "Pen", "PlacedWhimsy", "Report", "Whimsy", "card", "check", "make", "repair"]
