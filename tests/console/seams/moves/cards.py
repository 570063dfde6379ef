"""Cards, in each of their spellings."""

from hypothesis.stateful import rule

from console.seams.two_doors import TwoDoors, pick, picks, spelt


class CardMoves(TwoDoors):
    def cards_of(self, id):
        return [key["id"] for key in self.console.get(f"people/{id}/keys") if key["kind"] == "card"]

    @rule(who=picks, spelling=picks)
    def replace_card(self, who, spelling):
        person = self.model.people[id := pick(self.model.people, who)]
        for key in self.cards_of(id):
            self.console.call("DELETE", f"keys/{key}")
            person.taken_cards.add(person.card)
        self.give_card(id, spelling)
        # With its colon left out, a card's number is that of a card that nobody holds.
        self.ever_issued[(("card", spelt(person.card, 1).replace(":", "")),)] = None

    @rule(who=picks, other=picks, spelling=picks)
    def label_a_card_and_offer_it_to_another(self, who, other, spelling):
        id, other = pick(self.model.people, who), pick(self.model.people, other)
        for key in self.cards_of(id):
            self.console.call("PATCH", f"keys/{key}", {"label": "Blue"})
            typed = {"number": spelt(self.model.people[id].card, spelling)}
            status = self.console.api.post(f"people/{other}/cards", json=typed).status_code
            assert status == 409 or other == id
            assert len(self.cards_of(id)) == 1
