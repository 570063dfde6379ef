"""The restore's page names whom each thing is about, and shows it as it is now."""

from click.testing import CliRunner

from consoles import words_on
from facevote_console.cli import backup_commands
from in_process_door import SETTINGS, InProcessDoor
from restores import back_up, restore


def shown(local):
    return words_on(local.owner().page("/restore"))


def test_people_added_since_are_named_until_they_are_added_again_or_erased(local):
    bob, backup = local.add("Bob"), back_up(local)
    local.add("Newton")
    local.call("DELETE", f"people/{local.add('Verity')}")
    local.change(bob, name="Robert")
    aside = restore(local, backup).aside
    page = shown(local)
    assert "Newton" in page and "Bob was called Robert" in page and "Verity" not in page

    again = local.add("Newton")
    assert "Newton" not in shown(local)
    for id in (again, bob):
        local.call("DELETE", f"people/{id}")
    assert "Not in the backup" not in shown(local)
    for file in (*local.root.glob("site.sqlite*"), *aside.glob("site.sqlite*")):
        assert b"Newton" not in file.read_bytes() and b"Robert" not in file.read_bytes()


def test_the_command_names_them_too(local):
    bob, backup = local.add("Bob"), back_up(local)
    local.add("Newton")
    local.change(bob, name="Robert")
    local.close()
    output = CliRunner().invoke(backup_commands.restore, [str(backup), str(local.root)]).output
    local.start()
    assert "now gone: Newton." in output and "Robert is called Bob again." in output


def test_an_inherited_limit_says_whom_it_refuses(local, member, tmp_path):
    vera = member("Vera")
    old = InProcessDoor(local, tmp_path / "old")
    backup = back_up(local)
    old.config.write_text(SETTINGS + '[access]\nrevoked = ["Vera"]\n')
    InProcessDoor(local, tmp_path / "new", id=old.sync().sync().id)
    restore(local, backup)
    assert "Now: Vera: never (revoked at the door)" in shown(local)
    assert any("1 person revoked" in (x["detail"] or "") for x in local.get("changes"))
    local.call("DELETE", f"people/{vera}")
    assert "Vera" not in shown(local)


def test_a_row_shows_its_value_as_it_is_now(local, front, member):
    ada, vera = member("Ada"), member("Vera")
    backup = back_up(local)
    local.change(ada, ends="2030-02-01")
    local.call("DELETE", f"people/{vera}")
    restore(local, backup)
    assert "Now: the end of Fri 1 Feb 2030" in shown(local)
    assert "In the backup: not yet erased" in shown(local)
    whole = local.owner().form("/restore", "/restore/accept-all")
    local.change(ada, ends="2030-03-01")
    assert "Now: the end of Fri 1 Mar 2030" in shown(local) and "1 Feb" not in shown(local)
    told = words_on(whole.save())
    assert "Nothing was put back. 1 thing stays as it is, because an erasure cannot be" in told
