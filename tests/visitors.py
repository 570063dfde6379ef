"""Faces at an in-process door, and what Review makes of them."""

from bs4 import BeautifulSoup

from consoles import Form, photo
from facevote.media.pictures import encode
from facevote_access.credentials import Face
from facevote_access.decide import decide
from facevote_console.people import review


def _face_at(door, person, number):
    return door.setup.recognizer.identify(photo(person, number))[0]


def let_in_as(door, person, number=1):
    """Return the name under which a door admits this ORL person's face, or None."""
    name = _face_at(door, person, number).person
    return name if name and code_for_face(door, name) == "face" else None


def code_for_face(door, name):
    """Return what a door says to a live face that it takes for this member's."""
    face = Face(name, "face", "", is_live=True, is_solid=True)
    return decide(door.setup.rules, face, door.clock.known_time()).event.code


def visit(door, person, number=6, event="denied", code="unknown", **more):
    """Have a door report a visit, with the snapshot that it would take."""
    door.saw(event, code, snapshot=encode(_face_at(door, person, number).aligned), **more)


class Card:
    """A case as Review shows it."""

    def __init__(self, browser, element):
        self.text = " ".join(element.text.split())
        self.form = Form(browser, element.form)
        self.visits = self.form.fields["visits"][0].split()
        box = element.select_one("[name=despite]")
        self.tick = {"despite": box["value"]} if box else None


def cards(console, browser):
    """Sort the waiting visits, as a job would, and return their cases, the newest first."""
    review.sort_waiting(console.site)
    page = BeautifulSoup(browser.page("/review"), "html.parser")
    return [Card(browser, element) for element in page.select("article")]
