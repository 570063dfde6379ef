"""Photos that people send through their own link."""

import io

import pytest
from PIL import Image

from consoles import ADA, CARL, STRANGER, Browser, photo, words_on
from facevote_console.auth.links import make_link
from facevote_console.errors import Conflict
from facevote_console.jobs import Jobs
from facevote_console.people import changing, consents, pending_photos, photos
from facevote_console.site.core import TERMINAL
from visitors import cards, let_in_as, visit


def link_for(console, person):
    with console.site.db.write():
        return f"/enrol/{make_link(console.site, 'enrol', person=person)}"


def files_of(face, numbers):
    return [("file", (f"{n}.png", photo(face, n))) for n in numbers]


def send(console, person, face, numbers=range(1, 6)):
    """Send photos through a new link, and return the ids of all that wait."""
    guest = Browser(console.url, console.transport)
    guest.do(link_for(console, person), consent="on", files=files_of(face, numbers))
    return [row["id"] for row in photos.of(console.site, person) if row["is_pending"]]


@pytest.fixture
def carl(local):
    return changing.add(local.site, TERMINAL, "Carl", consent=None)


def warnings(console, person):
    """Return those of the first photo that waits."""
    return pending_photos.of(console.site, person)[0].warnings


def answer_all(console, person, answer):
    owner, page = console.owner(), f"/people/{person}"
    for _ in pending_photos.of(console.site, person):
        owner.form(page, f"{page}/pending").save(answer=answer)


def consent_of(console, person):
    return console.get(f"people/{person}")["consent"]


def test_enrolling_oneself_counts_only_after_approval(local, front, owner, carl):
    guest, link = Browser(local.url, local.transport), link_for(local, carl)
    files = files_of(CARL, range(1, 6))
    assert local.api.post(f"people/{carl}/photos", files=files[:1]).status_code == 409
    assert guest.submit(link, files=files).status_code == 400
    assert guest.submit(link, consent="on", files={"file": ("a.txt", b"x")}).status_code == 400
    guest.do(link, consent="on", files=files)
    assert guest.get(link).status_code == 404
    assert consent_of(local, carl) == consents.BY_LINK
    assert warnings(local, carl) == []
    assert let_in_as(front.sync(), CARL) is None
    answer_all(local, carl, "approve")
    assert let_in_as(front.sync(), CARL) == "Carl"


def test_an_invitee_with_a_members_face_is_pointed_out_before_approval(local, ada, owner, carl):
    send(local, carl, ADA, range(6, 11))
    (warning,) = warnings(local, carl)
    assert "looks like Ada" in warning
    assert warning in words_on(owner.page(f"/people/{carl}"))
    local.call("DELETE", f"people/{ada}")
    assert "Ada" not in str(warnings(local, carl))


def test_a_member_who_was_added_since_is_found_too(local, carl):
    sent = send(local, carl, ADA, range(6, 11))
    local.add("Ada", ADA)
    assert "not yet been compared" in warnings(local, carl)[0]
    local.train()
    Jobs(local.site).compare_pending_photos()
    shown = warnings(local, carl)
    with pytest.raises(Conflict, match="looks like Ada"):
        pending_photos.approve(local.site, TERMINAL, sent[0])
    pending_photos.approve(local.site, TERMINAL, sent[0], shown)
    assert local.get(f"people/{carl}")["photos"] == 1


def test_a_face_that_is_kept_out_is_pointed_out(local, front, owner, carl):
    visit(front, STRANGER, 1)
    cards(local, owner)[0].form.save(answer="keep out")
    send(local, carl, STRANGER)
    assert "a face that you keep out" in str(warnings(local, carl))


def test_photos_unlike_those_that_were_added_meanwhile_are_pointed_out(local, carl):
    send(local, carl, STRANGER)
    local.upload(carl, photo(CARL))
    local.train()
    Jobs(local.site).compare_pending_photos()
    assert "like their approved photos" in warnings(local, carl)[0]


def test_two_faces_that_came_by_link_are_never_approved_together(local, owner, carl):
    send(local, carl, CARL, [1])
    his, other = send(local, carl, STRANGER, [1])
    form = owner.form(f"/people/{carl}", f"/people/{carl}/pending")
    assert form.send(answer="approve", photos=[his, other]).status_code == 400
    local.call("POST", f"pending-photos/{his}/approve", {})
    assert local.api.post(f"pending-photos/{other}/approve", json={}).status_code == 409
    assert local.get(f"people/{carl}/photos") == [his]


def test_declining_takes_back_the_consent_that_the_link_recorded(local, owner, carl):
    send(local, carl, STRANGER)
    answer_all(local, carl, "decline")
    assert consent_of(local, carl) is None
    assert local.api.post(f"people/{carl}/photos", files=files_of(CARL, [1])).status_code == 409


def test_deleting_the_last_sent_photo_takes_it_back_too(local, carl):
    first, second = send(local, carl, CARL, [1, 2])
    photos.remove(local.site, TERMINAL, first)
    assert consent_of(local, carl) == consents.BY_LINK
    photos.remove(local.site, TERMINAL, second)
    assert consent_of(local, carl) is None


def test_declining_leaves_a_consent_that_rests_on_something_else(local, ada, carl):
    send(local, carl, CARL, [1, 2])
    answer_all(local, carl, "approve")
    for person, face in ((ada, ADA), (carl, CARL)):
        before = consent_of(local, person)
        pending_photos.decline(local.site, TERMINAL, *send(local, person, face, [7]))
        assert consent_of(local, person) == before is not None


def test_a_link_takes_no_picture_that_alone_would_enrol_another_face(local, carl):
    behind, ahead = (Image.open(io.BytesIO(photo(face, 4))) for face in (CARL, STRANGER))
    ahead = ahead.resize((ahead.width * 3, ahead.height * 3))
    both = Image.new("RGB", (ahead.width + behind.width, ahead.height), "grey")
    both.paste(ahead)
    both.paste(behind, (ahead.width, 0))
    both.save(file := io.BytesIO(), "PNG")
    files = [*(photo(CARL, number) for number in (1, 2, 3)), file.getvalue()]
    uploads = [photos.Upload("a.png", io.BytesIO(each)) for each in files]
    outcomes = photos.enrol_oneself(local.site, link_for(local, carl).split("/")[-1], uploads)
    assert [each.reason for each in outcomes[:3]] == [None] * 3
    assert "someone else is in front" in outcomes[3].reason
