"""What one month's list leaves for the next: the order of its dates, and cards that go."""

import pytest

from listing import by_name, imported, refusal


def ends(*dates, heading="ends"):
    return f"name,{heading}\n" + "".join(f"Person {n},{date}\n" for n, date in enumerate(dates))


def test_the_order_of_dates_is_remembered_by_heading(local):
    imported(local, ends("03/04/2031"), date_order="day_first", dry_run=True)
    refusal(local, ends("03/04/2031"))
    imported(local, ends("03/04/2031"), date_order="day_first")
    assert len(imported(local, ends("05/06/2031"))["remarks"]) == 1
    assert by_name(local)["Person 0"]["ends"] == "2031-06-05"
    refusal(local, ends("05/06/2031", heading="expires"))


def test_a_remembered_order_is_never_used_against_the_list(local):
    imported(local, ends("03/04/2031"), date_order="day_first")
    refusal(local, ends("05/06/2031", "12-31-2031"))
    refusal(local, ends("05/06/2031", "07/08/2031", "12/31/2031"))
    assert imported(local, ends("05/06/2031", "12/31/2031"))["remarks"] == []
    assert by_name(local)["Person 0"]["ends"] == "2031-05-06"
    refusal(local, ends("05/06/2031"))


def test_a_card_that_is_to_come_is_a_blank(local):
    imported(local, "name,card\nAda,042:20871\nBen,TBC\nCy,lost\n")
    imported(local, "name,card\nAda,pending\nBen,042:20872\nCy,Returned\n")
    assert [person["cards"] for person in by_name(local).values()] == [1, 1, 0]


@pytest.mark.parametrize("word", ["lost", "Returned", "STOLEN"])
def test_a_lost_card_is_not_passed_over_while_it_is_held(local, word):
    imported(local, "name,card,card 2\nAda,042:20871,042:20872\n")
    assert word in refusal(local, f"name,card\nAda,{word}\nBen,042:1\n")
    imported(local, f"name,card,card 2\nAda,{word},042:20872\n")
    assert by_name(local)["Ada"]["cards"] == 1
    local.call("POST", f"people/{by_name(local)['Ada']['id']}/cards", {"number": "333444"})
    refusal(local, f"name,card,card 2\nAda,{word},042:20872\n")
    for (key,) in local.sql("SELECT id FROM keys"):
        local.call("DELETE", f"keys/{key}")
    imported(local, f"name,card\nAda,{word}\n")
