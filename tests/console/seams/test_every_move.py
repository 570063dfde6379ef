"""A console with two doors, through every kind of move, beside a plain model of who gets in.

A new feature adds its moves in `moves/`, and its rule to `plain_model.py`.
"""

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import initialize

from console.seams.moves.backups import BackupMoves
from console.seams.moves.clocks import ClockMoves
from console.seams.moves.doors import DoorMoves
from console.seams.moves.groups import GroupMoves
from console.seams.moves.old_pages import OldPageMoves
from console.seams.moves.people import PeopleMoves
from console.seams.two_doors import hours


class EveryMove(BackupMoves, ClockMoves, DoorMoves, GroupMoves, OldPageMoves, PeopleMoves):
    @initialize(limited=hours)
    def begin(self, limited):
        self.add_group([0, 1], limited, True)
        for number in range(3):
            self.add_person(0, number)
        self.make_pass(0, 3)
        self.sync()
        self.back_up()
        self.open_a_persons_page(0)
        self.open_a_groups_page(1)


TestEveryMove = EveryMove.TestCase
TestEveryMove.settings = settings(
    max_examples=12,
    stateful_step_count=30,
    phases=[Phase.generate],  # shrinking would take minutes
    suppress_health_check=list(HealthCheck),
)
