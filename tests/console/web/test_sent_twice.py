"""A form that is sent twice acts once, and shows the same result."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from consoles import ADA, PASSWORD, Browser, photo, secret_on, traces, words_on
from facevote_console.people import keys
from facevote_console.web import once
from in_process_door import InProcessDoor

SCRIPTED = {"X-Facevote": "form"}
GUEST = {"name": "Gus", "ends": "2030-01-09"}


@pytest.fixture
def owner(local):
    return local.owner()


@pytest.fixture
def ada(local):
    return local.add("Ada")


@pytest.fixture
def pin_form(owner, ada):
    return owner.form(f"/people/{ada}", f"/people/{ada}/pin")


@pytest.fixture
def door(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


def shown_after(form, is_scripted=False, **typed):
    if not is_scripted:
        return form.save(**typed)
    answer = form.browser.post(form.action, data=form.fields | typed, headers=SCRIPTED)
    return form.browser.page(answer.json()["location"])


@pytest.mark.parametrize("is_scripted", [False, True])
def test_a_double_click_makes_one_pin_and_shows_it(local, pin_form, door, is_scripted):
    first = secret_on(shown_after(pin_form, is_scripted))
    changes = local.get("changes")
    assert secret_on(shown_after(pin_form, is_scripted)) == first
    assert local.get("changes") == changes
    assert door.sync().present(pin=first) == "pin"


def test_two_at_the_same_moment_make_one_pin(local, pin_form, door, monkeypatch):
    give_pin, made, both_came = keys.give_pin, [], threading.Semaphore(0)
    fingerprint = once._fingerprint

    def counting(request):
        both_came.release()
        return fingerprint(request)

    def slowly(*arguments, **options):
        assert both_came.acquire(timeout=30) and both_came.acquire(timeout=30)
        made.append(give_pin(*arguments, **options))
        return made[-1]

    monkeypatch.setattr(once, "_fingerprint", counting)
    monkeypatch.setattr(keys, "give_pin", slowly)
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda _: pin_form.save(), range(2)))
    assert len(made) == 1 and [*map(secret_on, pages)] == made * 2
    assert door.sync().present(pin=made[0]) == "pin"


def test_a_double_click_makes_one_link_that_works(local, owner, ada):
    form = owner.form(f"/people/{ada}", f"/people/{ada}/invite")
    first, second = (re.search(r"/enrol/[\w-]+", form.save())[0] for _ in range(2))
    assert first == second and Browser(local.url, local.transport).get(first).status_code == 200


def test_a_double_click_makes_one_pass_and_withdraws_one(local, owner, door):
    form = owner.form("/passes")
    pictures = [re.search(r'data:image/png[^"]+', form.save(**GUEST))[0] for _ in range(2)]
    assert pictures[0] == pictures[1]
    (made,) = local.get("passes")
    owner.form("/passes").save(**GUEST)
    withdraw = owner.form("/passes", f"/passes/{made['id']}")
    withdraw.save()
    changes = local.get("changes")
    withdraw.save()
    assert local.get("changes") == changes and len(local.get("passes")) == 2


def test_an_upload_that_is_sent_twice_is_kept_once(local, owner, ada):
    form = owner.form(f"/people/{ada}", f"/people/{ada}/photos")
    for number in (1, 1, 2):
        assert "Kept 1 of 1" in form.save(files={"file": ("me.png", photo(ADA, number))})
    assert len(local.get(f"people/{ada}/photos")) == 2


def test_a_refused_form_can_be_sent_again_as_it_is_or_mended(local, owner, ada):
    form = owner.form("/people/new", "/people")
    assert form.send(name="Ada", how="none").status_code == 409
    form.save(name="Bob", how="none")
    local.change(ada, name="Ada Lee")
    form.save(name="Ada", how="none")
    assert {each["name"] for each in local.get("people")} == {"Ada", "Ada Lee", "Bob"}


@pytest.mark.parametrize("gap", ["a restart", "an hour"])
def test_a_late_repeat_does_nothing_and_says_so(local, pin_form, door, gap):
    pin = secret_on(pin_form.save())
    local.restart() if gap == "a restart" else local.time.advance(hours=1)
    again = pin_form.send()
    assert again.status_code == 409 and "already sent" in words_on(again.text)
    assert pin not in words_on(again.text) and door.sync().present(pin=pin) == "pin"
    assert not traces(local.root, pin.encode(), pin_form.fields["_once"][0].encode())


def test_a_form_from_before_a_restart_works_if_it_was_never_sent(local, pin_form, door):
    local.restart()
    pin = secret_on(pin_form.save())
    assert door.sync().present(pin=pin) == "pin"


def test_a_repeat_does_not_undo_what_was_done_in_between(local, owner, ada):
    local.change(ada, revoked=True)
    give_back = owner.form(f"/people/{ada}", f"/people/{ada}/revoke")
    assert "sent before" not in give_back.save()
    local.change(ada, revoked=True)
    assert "sent before" in give_back.save()
    assert local.get(f"people/{ada}")["revoked"]


def test_a_secret_is_not_shown_on_some_later_page(owner, ada, pin_form):
    pin_form.send()
    pin = secret_on(pin_form.save())
    assert pin not in words_on(owner.page("/people") + owner.page(f"/people/{ada}"))


def test_a_form_that_spends_its_own_link_shows_the_same_result(local):
    browser = Browser(local.url, local.transport)
    form = browser.form(local.link())
    first, second = (form.send(name="Olga", password=PASSWORD) for _ in range(2))
    assert second.status_code == 303 and second.headers["set-cookie"] == first.headers["set-cookie"]
    assert form.send(name="Mallory", password=PASSWORD).status_code == 404
    stranger = Browser(local.url, local.transport)
    typed = form.fields | {"name": "Olga", "password": PASSWORD}
    assert stranger.post(form.action, data=typed).status_code == 404


def test_after_signing_out_a_form_acts_no_more(local, owner, pin_form):
    pin_form.save()
    sign_out = owner.form("/", "/sign-out")
    assert [sign_out.send().status_code for _ in range(2)] == [303, 303]
    changes = local.get("changes")
    assert pin_form.send(_once="another").status_code == 401
    assert pin_form.send(_once="").status_code == 401
    assert local.get("changes") == changes


def test_a_double_click_makes_one_backup_and_a_later_click_another(local, owner):
    form = owner.form("/settings", "/settings/backup")
    first, second = form.send(), form.send()
    assert first.content == second.content and first.content.startswith(b"PK")
    assert local.sql("SELECT count(*) FROM backups") == [(1,)]
    local.time.advance(minutes=1)
    assert form.send().content.startswith(b"PK")
    assert local.sql("SELECT count(*) FROM backups") == [(2,)]


def test_old_records_go_only_while_the_time_is_known(local, ada):
    for is_known, kept in ((True, 1), (False, 2), (True, 1)):
        local.time.advance(days=40)
        local.clock.known = is_known
        local.owner().form(f"/people/{ada}", f"/people/{ada}/pin").save()
        assert local.sql("SELECT count(*) FROM sent_forms") == [(kept,)]
