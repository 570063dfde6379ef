"""A console with two doors, through every kind of move, beside a plain model of who gets in.

A new feature adds its moves to `moves/`, and its rule to `plain_model.py`. By chance alone two
moves would seldom meet on one record, so the machines here also make some of them together.
"""

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from console.seams import plain_model as plain
from console.seams.moves.backups import BackupMoves
from console.seams.moves.cards import CardMoves
from console.seams.moves.clocks import ClockMoves
from console.seams.moves.doors import DoorMoves
from console.seams.moves.groups import GroupMoves
from console.seams.moves.lists import ListMoves
from console.seams.moves.old_pages import OldPageMoves
from console.seams.moves.people import PeopleMoves
from console.seams.moves.selections import SelectionMoves
from console.seams.runs import lengths, run
from console.seams.two_doors import chances, days, hours, picks


class ListsAndHands(ListMoves, PeopleMoves, CardMoves, SelectionMoves, BackupMoves):
    """Only the moves that bear on what a list may do."""

    @initialize(limited=hours)
    def begin(self, limited):
        self.make_group(plain.Group(set(self.model.doors), limited, rests_on_holidays=True))
        for number in range(3):
            self.add_person(0, number, number)
        self.sync()
        self.back_up()

    def do_much_by_hand(self, chance):
        who = chance.sample(range(12), 5)
        self.revoke_or_let_back_in(who[0])
        self.rename(who[0], chance.randrange(12))
        for _ in range(2):
            self.set_end(who[1], chance.choice([None, -1, 0, 1, 2, 3]))
        self.replace_card(who[2], chance.randrange(3))
        if chance.random() < 0.5:
            self.revoke_many([who[3]])
        if len(self.model.people) > 2:
            self.erase(who[4])

    @rule(chance=chances, is_lost=st.none() | st.booleans())
    def work_by_hand_between_two_lists(self, chance, is_lost):
        """Unless `is_lost` is None, a restore comes before the second list."""
        self.send_a_list_twice(chance)
        self.doors_and_pages_agree_with_the_model()
        self.back_up()
        self.do_much_by_hand(chance)
        if is_lost is not None:
            self.sync()
            self.restore(len(self.backups) - 1, is_lost)
        self.doors_and_pages_agree_with_the_model()
        self.list_someone_who_is_shut_out_by_name_alone(chance.randrange(12))
        self.send_a_list_twice(chance)

    @rule(chance=chances, who=picks)
    def revoke_behind_a_preview(self, chance, who):
        self.preview_a_list(chance)
        self.revoke_many([who])
        self.apply_the_preview_however_late()


class EveryMove(ListsAndHands, GroupMoves, OldPageMoves, DoorMoves, ClockMoves):
    @initialize(limited=hours)
    def begin(self, limited):
        self.make_pass(0, 3)
        super().begin(limited)
        self.open_a_persons_page(0)
        self.open_a_groups_page(1)

    @rule(who=picks, group=picks, door=picks, days=days, name=picks)
    def edit_behind_open_pages(self, who, group, door, days, name):
        self.open_a_persons_page(who)
        self.open_a_groups_page(group)
        self.join_or_leave(who, group)
        self.set_end(who, days)
        self.change_group(group, door, None)
        self.correct_the_name_in_every_old_page(name)

    @rule(who=picks, door=picks, hours=hours, is_lost=st.booleans())
    def tighten_and_restore(self, who, door, hours, is_lost):
        self.back_up()
        self.replace_card(who, 0)
        self.ask_for_card_and_pin(door, hours)
        self.sync()
        self.restore(len(self.backups) - 1, is_lost)


@lengths(quick=3, slow=8)
def test_every_move(examples):
    run(EveryMove, examples, steps=30)


@lengths(quick=3, slow=8)
def test_lists_and_what_is_done_by_hand(examples):
    run(ListsAndHands, examples, steps=15)
