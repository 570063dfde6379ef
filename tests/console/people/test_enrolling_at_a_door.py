"""A manager lets someone with no photo enrol at a door, and approves what the door saw."""

import secrets

import pytest

from consoles import ADA, BEN, Browser, photo, words_on
from facevote.media.pictures import encode
from facevote_access.keys import key_digest
from facevote_access.sightings import ENROLMENT, Sighting
from facevote_console.people import changing
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from restores import accept, back_up, restore


class Newcomer:
    def __init__(self, console, door, **person):
        self.console, self.door, self.id = console, door, console.add("Ada", **person)
        self.page, self.pin = f"/people/{self.id}", self.give_pin()
        self.path = f"people/{self.id}/door-enrolment"

    def give_pin(self, **more):
        return self.console.call("POST", f"people/{self.id}/pin", more)["pin"]

    def allow(self):
        return self.console.call("POST", self.path)

    def stand(self, pin=None, face=ADA, **more):
        """Send what the door would, and return how many photos then wait."""
        pixels = self.door.setup.recognizer.identify(photo(face))[0].aligned
        fields = {
            "id": secrets.token_hex(8),
            "key": key_digest("pin", pin or self.pin, self.console.site.db.fact("salt")),
            "picture": encode(pixels),
        }
        now = self.door.clock.calendar()
        seen = Sighting(
            time=now, person=self.id, kind=ENROLMENT, cells=b"", score=0, **fields | more
        )
        self.door.syncer.client.send("sightings", [seen])
        return self.waiting

    @property
    def waiting(self):
        return self.console.get(f"people/{self.id}")["pending"]

    @property
    def is_listed(self):
        revision = self.console.site.revisions.current().about_member(self.door.id, self.id)
        return self.id in revision.enrolling


@pytest.fixture
def ada(local, tmp_path):
    return Newcomer(local, InProcessDoor(local, tmp_path / "front"))


@pytest.fixture
def invitee(local, tmp_path):
    """Her only consent came with a link's picture. That waits, and so do two from the door."""
    ada = Newcomer(local, InProcessDoor(local, tmp_path / "front"), consent=False, face=False)
    link = f"/enrol/{changing.invite(local.site, TERMINAL, ada.id)}"
    Browser(local.url, local.transport).do(link, consent="on", files={"file": photo(ADA, 2)})
    ada.allow()
    assert [ada.stand(), ada.stand()] == [2, 3]
    waiting = local.get(f"people/{ada.id}/pending-photos")
    ada.by_link, *ada.at_door = (x["id"] for x in sorted(waiting, key=lambda x: not x["by_link"]))
    return ada


def test_from_the_allowance_to_the_approval(local, ada):
    owner = local.owner()
    assert ada.stand() == 0 and not ada.is_listed
    page = words_on(owner.form(ada.page, f"/{ada.path}").save())
    assert "Not at Front door: it has not confirmed this yet." in page and ada.is_listed
    ada.door.sync(learns=False)
    assert "it must be upgraded first" in words_on(owner.page(ada.page))
    ada.door.sync()
    assert "Ready at Front door." in words_on(owner.page(ada.page))
    assert ada.stand(id="once") == ada.stand(id="once") == 1
    assert "Picture 1 was taken at Front door" in words_on(owner.page(ada.page))
    assert local.get(f"people/{ada.id}/photos") == []
    owner.form(ada.page, f"{ada.page}/pending").save(answer="approve")
    assert local.get(ada.path)["ends"] is None and not ada.is_listed
    ada.give_pin()
    assert len(local.get(f"people/{ada.id}/photos")) == 1
    assert "Front door took a photo of Ada for approval" in words_on(
        owner.page("/history?show=changes")
    )


def test_each_picture_gets_its_own_answer_and_its_own_warnings(local, ada):
    owner, waiting = local.owner(), f"people/{ada.id}/pending-photos"
    ada.allow()
    for face in (ADA, BEN, BEN):
        local.time.advance(minutes=1)
        ada.stand(face=face)
    hers, his, again = local.get(waiting)
    assert (hers["door"], hers["door_name"]) == (ada.door.id, "Front door")
    assert hers["time"] < his["time"] < again["time"]
    assert local.api.get(f"pending-photos/{his['id']}/picture").content.startswith(b"\xff\xd8")
    old_tab = owner.form(ada.page, f"{ada.page}/pending")
    assert old_tab.send(answer="approve", photos=[hers["id"], his["id"]]).status_code == 400

    page = owner.form(ada.page, f"{ada.page}/pending").save(answer="approve")
    assert words_on(page).count("like their approved photos") == 2
    assert old_tab.send(answer="approve", photos=his["id"]).status_code == 409
    assert local.api.post(f"pending-photos/{his['id']}/approve", json={}).status_code == 409
    assert "stays approved" in local.api.post(f"pending-photos/{hers['id']}/decline").text
    local.call("POST", f"pending-photos/{again['id']}/decline")
    assert local.get(f"people/{ada.id}/photos") == [hers["id"]]
    (left,) = local.get(waiting)
    local.call("POST", f"pending-photos/{his['id']}/approve", {"warnings": left["warnings"]})
    assert ada.waiting == 0


def test_only_the_pictures_that_look_like_a_member_say_so(local, ada):
    local.add("Ben", BEN)
    ada.allow()
    for face in (BEN, ADA, BEN):
        ada.stand(face=face)
    waiting = local.get(f"people/{ada.id}/pending-photos")
    assert ["looks like Ben" in str(x["warnings"]) for x in waiting] == [True, False, True]


def test_only_their_own_key_counts_for_a_day_and_three_photos(local, ada):
    duress, other = ada.give_pin(duress=True), local.add("Ben")
    others = local.call("POST", f"people/{other}/pin", {})["pin"]
    ada.allow()
    assert ada.stand(duress) == ada.stand(others) == ada.stand(key=None) == 0
    assert ada.stand(picture=None) == ada.stand(picture=b"\xff\xd8\xff and no more") == 0
    assert local.get(ada.path)["problem"]
    local.clock.known = False
    assert ada.stand() == 0
    local.clock.known = True
    local.time.advance(hours=24)
    assert ada.stand() == 0
    ada.allow()
    assert [ada.stand() for _ in range(4)] == [1, 2, 3, 3]


@pytest.mark.parametrize("what", ["a new PIN", "taking it back", "a withdrawal"])
def test_a_photo_that_waits_goes_with_its_ground(local, ada, what):
    ada.allow()
    assert ada.stand() == 1
    if what == "a new PIN":
        ada.give_pin()
    else:
        local.call("DELETE", ada.path if what == "taking it back" else f"people/{ada.id}/face")
    assert ada.waiting == ada.stand() == 0
    local.site.forget_deleted()
    assert list(local.site.folder.photos.iterdir()) == []


def test_it_needs_consent_a_key_access_and_no_photo(local, ada):
    def refusal(id):
        response = local.api.post(f"people/{id}/door-enrolment")
        assert response.status_code == 409
        return response.json()["detail"]

    assert refusal(local.add("Ben", consent=False, face=False)) == "Record their consent first."
    assert refusal(local.add("Carl")) == "Give them a PIN or a card first."
    assert "photos already" in refusal(local.add("Dora", BEN, photos=[1]))
    ada.allow()
    local.change(ada.id, groups=[])
    assert "no access" in refusal(ada.id)
    assert ada.stand() == 0 and not ada.is_listed


@pytest.mark.parametrize("call", [("POST", "pending-photos/{}/decline"), ("DELETE", "photos/{}")])
def test_a_doors_pictures_go_with_a_links_consent(local, invitee, call):
    local.call(call[0], call[1].format(invitee.by_link))
    assert local.get(f"people/{invitee.id}")["consent"] is None
    assert invitee.waiting == 0 and list(local.site.folder.photos.iterdir()) == []


def test_the_page_says_that_they_go(local, invitee):
    owner = local.owner()
    assert "deletes the door's pictures too" in words_on(owner.page(invitee.page))
    form = owner.form(invitee.page, f"{invitee.page}/pending")
    assert "consent went with that" in form.save(answer="decline", photos=invitee.by_link)


def test_no_picture_is_approved_without_consent(local, invitee):
    local.sql("UPDATE people SET consent = NULL")
    for id in (invitee.by_link, invitee.at_door[0]):
        refusal = local.api.post(f"pending-photos/{id}/approve", json={})
        assert refusal.status_code == 409 and "consent" in refusal.text


@pytest.mark.parametrize("source", ["a door", "a manager"])
def test_a_links_consent_cannot_go_from_under_other_photos(local, invitee, source):
    owner, decline = local.owner(), f"pending-photos/{invitee.by_link}/decline"
    assert f"{invitee.page}/consent" not in owner.page(invitee.page)
    if source == "a door":
        local.call("POST", f"pending-photos/{invitee.at_door[0]}/approve", {})
    else:
        local.call("POST", f"people/{invitee.id}/photos", files={"file": photo(ADA, 3)})
    assert "Their other photos rest on" in local.api.post(decline).text
    owner.form(invitee.page, f"{invitee.page}/consent").save()
    local.call("POST", decline)
    person = local.get(f"people/{invitee.id}")
    (consent,) = local.get(f"people/{invitee.id}/consents")
    assert (person["photos"], person["consent"]) == (1, consent["how"]) and not consent["was_shown"]


def test_declining_a_doors_picture_ends_no_consent(local, invitee):
    local.call("POST", f"pending-photos/{invitee.by_link}/approve", {})
    local.call("DELETE", f"photos/{invitee.by_link}")
    local.call("POST", f"pending-photos/{invitee.at_door[0]}/decline")
    assert local.get(f"people/{invitee.id}")["consent"] and invitee.waiting == 1


def test_a_restore_brings_back_no_picture_without_its_consent(local, invitee):
    backup = back_up(local)
    local.call("POST", f"pending-photos/{invitee.by_link}/decline")
    restore(local, backup)
    assert accept(local, "photo").done == invitee.waiting == 0
    accept(local)
    assert local.get(f"people/{invitee.id}")["consent"] and invitee.waiting == 1


def test_an_old_page_declines_all_that_still_wait(local, invitee):
    owner = local.owner()
    old_tab, older_tab = (owner.form(invitee.page, f"{invitee.page}/pending?all=1") for _ in "12")
    local.call("POST", f"pending-photos/{invitee.by_link}/approve", {})
    local.call("POST", f"pending-photos/{invitee.at_door[0]}/decline")
    words = words_on(old_tab.save())
    assert "Declined and deleted 1 picture. 1 was approved meanwhile, and stays" in words
    assert invitee.waiting == 0 and local.get(f"people/{invitee.id}/photos") == [invitee.by_link]
    assert older_tab.send().status_code == 409
