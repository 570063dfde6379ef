"""An import says when it gives more or less access than was meant, and why it skips photos."""

import pytest

from consoles import ADA, BEN, photo
from facevote_console.importers.lists import wording
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.importing import preview
from facevote_console.importers.standalone import import_standalone
from facevote_console.site.core import TERMINAL
from imports import Import, import_list
from listing import by_name, codes, imported, refusal


def noted(result, code):
    return [note["name"] for note in result["notes"] if note["code"] == code]


def by_command(local, root, *folders, adds_people=False):
    for folder, face in zip(folders, (ADA, BEN)):
        (root / folder).mkdir(parents=True)
        (root / folder / "1.png").write_bytes(photo(face))
    return list(import_standalone(local.site, TERMINAL, root, None, None, "", adds_people))


def faces(local):
    return {name: person["photos"] for name, person in by_name(local).items()}


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("Status", "active"), ("Blocked", "no"), ("Expiry", "2091-01-31"), ("Groups", "Members")],
)
def test_newcomers_are_noted_if_the_list_has_lost_a_limit(local, heading, cell):
    assert codes(imported(local, f"name,{heading}\nAda,{cell}\n")) == []
    assert codes(imported(local, "name\nAda\n", dry_run=True)) == []
    assert noted(imported(local, "name\nAda\nBen\n", dry_run=True), "limit-missing") == ["Ben"]
    assert noted(imported(local, "name\nAda\nBen\n", fewer_limits=True), "limit-missing") == ["Ben"]
    assert codes(imported(local, "name\nAda\nBen\nCy\n")) == []


def test_a_limit_under_another_heading_is_not_lost(local):
    imported(local, "name,Status,Expiry\nAda,active,2091-01-31\n")
    assert codes(imported(local, "name,Blocked,Valid until\nBen,no,2091-01-31\n")) == []


def test_the_page_and_the_command_warn_of_a_lost_limit(local, tmp_path):
    imported(local, "name,Status,Expiry\nAda,active,2091-01-31\n")
    (path := tmp_path / "list.csv").write_text("name\nAda\nBen\n")
    warning = list(wording.report(preview(local.site, path, Choices())))[1]
    assert warning.startswith("Warning") and "Ben" in warning and "status or end" in warning
    page = Import(local.owner(), path.read_text()).until("apply").page
    assert page.main.select_one(".card .banner.warn").text.strip() in warning


def test_those_whom_photos_left_in_no_group_are_named(local):
    owner = local.owner()
    Import(owner, folder={"Ada/1.png": photo(ADA)}).finish(new="Ada", consent="1")
    assert noted(imported(local, "name\nAda\nBen\n"), "no-group") == ["Ada"]
    assert by_name(local)["Ada"]["groups"] == []
    assert "Ada" in Import(owner, "name\nAda\nBen\n").until("apply").words
    assert codes(imported(local, "name,status\nAda,left\n", dry_run=True)) == []
    assert codes(imported(local, "name,groups\nAda,Members\n")) == []


def test_only_those_who_are_paid_up_or_on_trial_get_in(local):
    barred = ["Overdue", "Prospect", "Frozen", "Unpaid", "In arrears", "Past-due", "Trial expired"]
    rows = "".join(f"Pat {word},{word}\n" for word in (*barred, "Trial", "Paid"))
    imported(local, f"name,status\n{rows}")
    allowed = {name for name, person in by_name(local).items() if not person["revoked"]}
    assert allowed == {"Pat Trial", "Pat Paid"}
    refusal(local, "name,status\nAda,not overdue\n")


@pytest.mark.parametrize("adds_people", [False, True])
def test_a_folder_of_two_people_or_of_an_erased_one_says_so(local, tmp_path, adds_people):
    imported(local, "id,name\n1007,Al Ray\n1008,Jo Smith\n1009,Bo Gone\n")
    local.call("DELETE", f"people/{by_name(local)['Bo Gone']['id']}")
    folders = "1007 Jo Smith", "1009 Bo Gone"
    mixed, erased = by_command(local, tmp_path / "photos", *folders, adds_people=adds_people)
    assert "Al Ray, Jo Smith" in mixed and "erased" in erased
    assert faces(local) == {"Al Ray": 0, "Jo Smith": 0}


def test_a_folder_that_may_be_a_year_is_an_id_only_among_other_ids(local, tmp_path):
    imported(local, "id,name\n2019,Ada\n1007,Ben\n")
    assert "year" in by_command(local, tmp_path / "named", "2019", "Ben")[0]
    assert faces(local) == {"Ada": 0, "Ben": 1}
    by_command(local, tmp_path / "numbered", "2019", "1007")
    assert faces(local) == {"Ada": 1, "Ben": 1}


def test_the_page_asks_about_a_folder_that_may_be_a_year(local):
    import_list(owner := local.owner(), "id,name\n2019,Ada\n")
    folder = {"2019/1.png": photo(ADA)}
    Import(owner, folder=folder).finish(consent="1")
    assert faces(local) == {"Ada": 0}
    answer = {"who-2019": by_name(local)["Ada"]["id"]}
    Import(owner, folder=folder).finish(consent="1", **answer)
    assert faces(local) == {"Ada": 1}
