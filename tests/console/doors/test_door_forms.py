"""A door's forms change only what was edited, and its Aim page judges no old picture."""

import pytest
from msgspec.structs import replace

from consoles import ADA, photo, words_on
from facevote_access.view import SeenFace, View


@pytest.fixture
def view():
    face = SeenFace([9, 9, 80, 80], [], 80, True, False)
    return View(photo(ADA), [face], 60, None, "day", "known", False, (92, 112))


def test_an_old_tab_does_not_undo_a_mode_or_the_infrared_box(local, front, owner):
    path = f"/doors/{front.id}/modes/face_and_pin"
    first, second, third = (owner.form(path) for _ in range(3))
    first.save(monday="22:00-02:00")
    second.save(infrared=[])
    conflict = third.send(friday="8-12")
    assert conflict.status_code == 409 and "Mon 22:00" in conflict.text
    assert front.state["modes"] == {"face_and_pin": ["Mon 22:00-02:00"]}
    old_tab = owner.form(path)
    local.call("PATCH", f"doors/{front.id}", {"modes": {"face_and_pin": ["always"]}})
    old_tab.save()
    assert front.state["modes"] == {"face_and_pin": ["always"]}
    assert not front.state["infrared_with_pin"]


def test_an_old_tab_does_not_allow_infrared_again(local, front, owner):
    page = f"/doors/{front.id}"
    owner.form(page, f"{page}/infrared").save(infrared_face="on")
    old_tab = owner.form(page, f"{page}/infrared")
    owner.form(page, f"{page}/infrared").save(infrared_face=[])
    old_tab.save()
    assert not front.state["infrared_face"]


def test_an_old_tab_does_not_undo_a_name_or_a_zone(front, owner):
    page = f"/doors/{front.id}"
    first, second, third = (owner.form(page) for _ in range(3))
    first.save(name="Porch")
    second.save()
    assert third.send(name="Gate").status_code == 409 and front.state["name"] == "Porch"

    owner.form(f"{page}/aim", f"{page}/zone").save(left="10")
    first, second, third = (owner.form(f"{page}/aim", f"{page}/zone") for _ in range(3))
    first.save(left="30")
    second.save()
    assert third.send(clear="1").status_code == 409 and front.state["zone"] == [0.3, 0, 1, 1]


@pytest.mark.parametrize("witness", ["the view", "the status", "its age"])
def test_aim_shows_no_frame_from_a_dead_camera(local, front, owner, view, witness):
    page = f"/doors/{front.id}/aim"
    front.syncer.client.send("view", view)
    assert "Good" in owner.page(page) and "data:image/jpeg" in owner.page(page)
    if witness == "the view":
        front.syncer.client.send("view", replace(view, fault="the lens is covered"))
    elif witness == "the status":
        front.sync(troubles=(("camera-black", "the lens is covered"),))
    else:
        local.time.advance(seconds=10)
        front.sync()
    shown = owner.page(page)
    assert "Good" not in shown and "data:image/jpeg" not in shown
    assert ("The lens is covered" in shown) == (witness != "its age")


def test_aim_says_what_came_of_an_adoption(local, front, owner, view):
    def adopt(answer):
        assert "The door is deciding" in owner.form(f"{base}/aim", f"{base}/adopt").save()
        local.time.advance(seconds=25)
        front.sync().syncer.client.send("view", answer)
        return words_on(owner.page(f"{base}/aim"))

    base = f"/doors/{front.id}"
    assert "has adopted this view" in adopt(replace(view, is_adopted=True))
    assert "not adopt it: someone is in it" in adopt(
        replace(view, adoption_failure="someone is in it")
    )
    assert "has not confirmed that it adopted it" in adopt(view)  # as a released door answers
