"""A person's groups are the ones that were chosen, and none undoes another's limit unasked."""

import pytest

from consoles import words_on
from facevote_access.hours import DAYS
from facevote_console.access import groups, overlaps
from in_process_door import InProcessDoor

EVENINGS = ["Mon-Fri 18:00-22:00"]


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def cleaners(local, front):
    rule = {"name": "Cleaners", "doors": [front.id], "hours": EVENINGS}
    return local.call("POST", "groups", rule)["id"]


def groups_of(console):
    return [each["groups"] for each in console.get("people")]


def asks(answer):
    return answer.status_code == 409 and "Through “Members”" in words_on(answer.text)


def test_adding_a_cleaner_asks_about_members(local, front, cleaners):
    form = local.owner().form("/people/new", "/people")
    typed = {"name": "Cy", "how": "none", "groups": [*form.fields["groups"], str(cleaners)]}
    assert asks(form.send(**typed)) and groups_of(local) == []
    form.save(**typed, overlap="leave")
    assert groups_of(local) == [[cleaners]]
    pin = local.call("POST", f"people/{local.get('people')[0]['id']}/pin", {})["pin"]
    assert front.sync().present(pin=pin) == "outside-hours"


def test_a_persons_page_asks_once_and_goes_on_saying_so(local, cleaners):
    path = f"/people/{local.add('Cy')}"
    form, both = local.owner().form(path), ["1", str(cleaners)]
    assert asks(form.send(name="Cyril", groups=both))
    assert [(x["name"], x["groups"]) for x in local.get("people")] == [("Cy", [1])]
    form.save(groups=both, overlap="keep")
    page = local.owner().form(path).save(name="Cyril")
    assert "“Cleaners” does not limit them" in words_on(page)
    assert groups_of(local) == [[1, cleaners]]


def test_joining_from_a_groups_page_asks(local, cleaners):
    local.add("Cy")
    form = local.owner().form(f"/access/{cleaners}", f"/access/{cleaners}/members")
    assert asks(form.send(person="Cy")) and groups_of(local) == [[1]]
    form.save(person="Cy", overlap="leave")
    form = local.owner().form("/access/1", "/access/1/members")
    assert asks(form.send(person="Cy"))
    assert "has not joined" in form.save(person="Cy", overlap="leave")
    assert groups_of(local) == [[cleaners]]


def test_own_hours_ask_and_start_with_the_persons_doors(local, front):
    cy = local.add("Cy")
    form = local.owner().form(f"/access/new?owner={cy}", "/access")
    assert form.fields["doors"] == [front.id]
    assert asks(form.send()) and len(local.get("groups")) == 1
    form.save(overlap="leave")
    assert groups_of(local) == [[local.get("groups")[1]["id"]]]


def test_unticking_members_counts_when_own_hours_are_added_next(local, front):
    vault = local.call("POST", "doors", {"name": "Vault"})["id"]
    local.call("PUT", "groups/1", {"name": "Members", "doors": [vault], "hours": ["always"]})
    cy, owner = local.add("Cy"), local.owner()
    answer = owner.form(f"/people/{cy}").send(groups=[], then="own-hours")
    assert groups_of(local) == [[]]
    form = owner.form(answer.headers["location"], "/access")
    assert form.fields["doors"] == [vault]
    form.save()
    own = local.get("groups")[1]["id"]
    assert groups_of(local) == [[own]]

    assert f'href="/access/{own}"' in owner.page(f"/people/{cy}")
    owner.form(f"/access/{own}").save(friday="")
    assert local.get("groups")[1]["hours"] == ["Mon-Thu 08:00-18:00"]


def test_narrowing_own_hours_asks_too(local, front):
    cy, owner = local.add("Cy"), local.owner()
    owner.form(f"/access/new?owner={cy}", "/access").save(**dict.fromkeys(DAYS, "all day"))
    assert asks(owner.form(f"/access/{local.get('groups')[1]['id']}").send(sunday=""))


def test_limiting_a_group_asks_if_its_people_are_in_a_wider_one(local, front):
    rule = {"name": "Staff", "doors": [front.id], "hours": ["always"]}
    staff = local.call("POST", "groups", rule)["id"]
    local.add("Cy", groups=[1, staff])
    form = local.owner().form(f"/access/{staff}")
    assert asks(form.send(sunday="")) and local.get("groups")[1]["hours"] == ["always"]
    form.save(sunday="", overlap="keep")
    local.owner().form(f"/access/{staff}").save(saturday="")
    assert local.get("groups")[1]["hours"] == ["Mon-Fri 00:00-24:00"]


def test_only_the_wider_group_is_left(local, front, cleaners):
    cy = local.add("Cy", groups=[1, cleaners])
    local.owner().form(f"/access/new?owner={cy}", "/access").save(overlap="leave")
    assert groups_of(local) == [[cleaners, local.get("groups")[2]["id"]]]


@pytest.mark.parametrize(
    ("limited", "others", "is_pointless"),
    [
        ({"hours": EVENINGS}, [{}], True),
        ({"ends": "2030-03-01"}, [{}], True),
        ({"starts": "2030-03-01"}, [{}], True),
        ({"rests_on_holidays": True}, [{}], True),  # even before there is a holiday
        ({"hours": ["Sun"], "rests_on_holidays": True}, [{"hours": ["Sun"]}], True),
        ({"hours": EVENINGS, "doors": "AB"}, [{}], True),
        ({"hours": EVENINGS, "doors": ""}, [{}], True),
        ({"hours": EVENINGS}, [{"hours": ["Mon-Tue"]}, {"hours": ["Wed-Sun"]}], True),
        ({}, [{}], False),
        ({"hours": EVENINGS}, [{"hours": ["Mon-Fri 08:00-19:00"]}], False),
        ({"hours": EVENINGS, "doors": "B"}, [{}], False),
        ({"hours": EVENINGS}, [{"ends": "2030-03-01"}], False),
    ],
)
def test_which_limits_are_pointless(local, limited, others, is_pointless):
    def group(id, doors="A", hours=("always",), **more):
        return groups.Group(
            id=id, name="", owner=None, members=1, doors=[*doors], hours=[*hours], **more
        )

    theirs = [group(id, **rule) for id, rule in enumerate([limited, *others])]
    found = overlaps.among(local.site, theirs)
    assert [each.limited.id for each in found] == ([0] if is_pointless else [])
