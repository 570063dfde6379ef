"""The consent text, and the record of what each person agreed to."""

import io
import json
import zipfile

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from consoles import CARL, Browser, photo, words_on
from facevote_console.people import changing, consent_text, consents
from facevote_console.site import preferences, retention
from facevote_console.site.core import TERMINAL
from imports import Import
from listing import imported
from restores import back_up, restore

FILES = [("file", (f"{number}.png", photo(CARL, number))) for number in (1, 2)]
TEXT = "Quill & Co. keep <b>my</b> face.\n{{ 7 * 7 }}"


@pytest.fixture
def carl(local):
    return changing.add(local.site, TERMINAL, "Carl", consent=None)


def write_text(owner, text=TEXT):
    return owner.form("/settings/consent").save(text=text)


def open_link(console, person):
    link = f"/enrol/{changing.invite(console.site, TERMINAL, person)}"
    guest = Browser(console.url, console.transport)
    return guest.form(link), guest.page(link)


def given(console, person):
    return console.get(f"people/{person}/consents")


def about(console, person):
    archive = zipfile.ZipFile(io.BytesIO(console.api.get(f"people/{person}/export").content))
    return json.loads(archive.read("about.json"))


def test_a_link_records_the_words_on_its_page_whatever_changes_later(local, owner, carl):
    write_text(owner, TEXT.replace("\n", "\r\n\r\n"))
    form, page = open_link(local, carl)
    facts = retention.in_words(local.site)
    form.save(files=FILES, consent="on")
    write_text(owner, "Something else.")
    preferences.change(local.site, TERMINAL, days=400)

    (consent,) = given(local, carl)
    assert consent["words"].startswith(TEXT)
    assert all(fact in consent["words"] for fact in facts)
    assert (consent["was_shown"], consent["time"]) == (True, "2030-01-07T12:00:00Z")
    for shown in (page, owner.page(f"/people/{carl}")):
        assert "<b>" not in shown
        assert all(line in words_on(shown) for line in consent["words"].splitlines())
    assert about(local, carl)["consents"][0]["words"] == consent["words"]


@pytest.mark.parametrize("what", ["the text", "a setting"])
def test_a_page_whose_words_have_changed_asks_again(local, owner, carl, what):
    forms = [
        open_link(local, carl)[0],
        owner.form(f"/people/{carl}", f"/people/{carl}/photos"),
        owner.form("/people/new", "/people"),
    ]
    if what == "the text":
        write_text(owner)
    else:
        preferences.change(local.site, TERMINAL, snapshots=True)
    for form in forms:
        assert form.send(files=FILES, consent="on", name="Dora").status_code == 409
    assert [(x["consent"], x["photos"], x["pending"]) for x in local.get("people")] == [
        (None, 0, 0)
    ]


def test_a_managers_word_records_the_text_of_that_day(local, owner, carl):
    write_text(owner)
    owner.form(f"/people/{carl}", f"/people/{carl}/photos").save(files=FILES, consent="on")
    owner.form("/people/new", "/people").save(name="Dora", consent="on")
    local.add("Eve")
    local.change(changing.add(local.site, TERMINAL, "Finn", consent=None), consent=True)
    local.change(carl, consent=True)  # it is there already
    words = consent_text.current(local.site).whole
    for person in local.get("people"):
        (consent,) = given(local, person["id"])
        assert (consent["how"], consent["words"]) == (person["consent"], words)
        assert not consent["was_shown"]


def test_a_page_that_names_no_words_records_none(local, carl):
    open_link(local, carl)[0].save(files=FILES, consent="on", words="")
    (consent,) = about(local, carl)["consents"]
    assert consent["words"] is None
    assert "not recorded" in consent["note"]


@pytest.mark.parametrize("has_consent", [False, True])
def test_a_links_consent_goes_with_its_declined_photos(local, owner, carl, has_consent):
    if has_consent:
        local.change(carl, consent=True)
    before = given(local, carl)
    open_link(local, carl)[0].save(files=FILES, consent="on")
    assert given(local, carl)[0]["how"] == consents.BY_LINK
    owner.form(f"/people/{carl}", f"/people/{carl}/pending?all=1").save()
    assert given(local, carl) == before


def test_the_text_is_limited_and_an_old_tab_overwrites_nothing(local, owner):
    old_tab = owner.form("/settings/consent")
    assert old_tab.send(text="x" * (consent_text.MAX_LETTERS + 1)).status_code == 400
    write_text(owner)
    assert old_tab.send(text="Mine.").status_code == 409
    old_tab.save(text=consent_text.USUAL)  # as it was shown
    assert consent_text.current(local.site).text == TEXT
    write_text(owner, " ")
    assert consent_text.current(local.site).text == consent_text.USUAL


def test_a_restore_keeps_the_later_text(local, owner):
    backup = back_up(local)
    write_text(owner)
    restore(local, backup)
    assert consent_text.current(local.site).text == TEXT


def test_an_export_holds_the_external_id_and_the_address(local, carl):
    local.change(carl, external_id="E-17", email="carl@example.org")
    assert {"E-17", "carl@example.org"} <= {str(x) for x in about(local, carl).values()}


def test_the_notice_follows_the_settings_and_the_door(local, owner, front):
    front.sync()
    owner.form("/settings/notice").save(operator="Quill <i>&</i> Co.", other_way="Ring twice.")
    preferences.change(local.site, TERMINAL, days=31, snapshots=True, snapshot_days=6)
    local.call("PATCH", f"doors/{front.id}", {"modes": {"face_and_pin": ["Sat 09:00-17:00"]}})
    notice = words_on(owner.page("/settings/notice"))
    for part in ("Quill <i>&</i> Co.", "Ring twice.", "a PIN or a card", "Sat 09:00"):
        assert part in notice
    assert all(fact in notice for fact in retention.in_words(local.site))
    front.sync(reads=())
    assert "a PIN or a card" not in words_on(owner.page("/settings/notice"))
    assert owner.get("/settings/notice?door=none").status_code == 404


def test_a_list_and_a_folder_record_the_text_too(local, owner, carl):
    write_text(owner)
    imported(local, "name,consent\nDora,yes\n")
    Import(owner, folder={"Carl/1.png": photo(CARL)}).finish(consent="on")
    for person in local.get("people"):
        (consent,) = given(local, person["id"])
        assert consent["words"] == consent_text.current(local.site).whole
        assert consent["how"] == person["consent"]


def test_a_consent_from_before_the_upgrade_has_no_words():
    with create_engine("sqlite://").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "facevote_console.db:migrations")
        command.upgrade(config, "12")
        connection.exec_driver_sql(
            "INSERT INTO people (id, name, key, created, consent, consented) "
            "VALUES ('a', 'Ada', 'ada', 1, 'confirmed by Olga', 2), "
            "('b', 'Ben', 'ben', 1, NULL, NULL)"
        )
        command.upgrade(config, "13")
        rows = connection.exec_driver_sql("SELECT person, stamp, how, words FROM consents").all()
    assert rows == [("a", 2, "confirmed by Olga", None)]


def test_the_notice_gives_the_real_way_in_first(local, owner, front):
    front._poll({"reads": ()})
    owner.form("/settings/notice").save(other_way="Ring twice.")
    notice = words_on(owner.page("/settings/notice"))
    assert notice.index("Ring twice.") < notice.index("no keypad")
