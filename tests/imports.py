"""Driving the Import page, as a browser with no JavaScript does."""

from bs4 import BeautifulSoup

from consoles import Form, words_on

# A preview may also offer another answer, so "apply" is looked for first.
STEPS = ("apply", "columns", "answers", "options", "photos", "add-photos")


def files(table=None, folder=None, photos=None):
    """`folder` has contents by their paths in it, and `photos` by their names."""
    chosen = [("file", ("list.csv", table))] if table else []
    chosen += [("folder", (f"photos/{path}", data)) for path, data in (folder or {}).items()]
    return chosen + [("photos", each) for each in (photos or {}).items()]


class Import:
    """One import, at the page that it has come to."""

    def __init__(self, browser, table=None, folder=None, photos=None):
        self.browser = browser
        self.follow(browser.form("/import").send(files(table, folder, photos)))
        self.address = self.at

    def follow(self, response):
        assert response.status_code == 303, words_on(response.text)
        return self.open(response.headers["location"])

    def open(self, address):
        response = self.browser.get(address, follow_redirects=True)
        assert response.status_code == 200, words_on(response.text)
        self.at, self.page = response.url.path, BeautifulSoup(response.text, "html.parser")
        self.words = words_on(str(self.page.main))
        return self

    def form(self, step):
        found = self.page.find("form", action=f"{self.address}/{step}")
        return found and Form(self.browser, found)

    @property
    def step(self):
        """The name of the form that leads on. It is None among mistakes, and at the end."""
        return next((step for step in STEPS if self.form(step)), None)

    def send(self, **typed):
        return self.follow(self.form(self.step).send(**typed))

    def add(self, table=None, folder=None, photos=None):
        return self.follow(self.form("files").send(files(table, folder, photos)))

    def until(self, step, **answers):
        """Go on to this step. Each answer is given to whichever form comes."""
        for _ in range(100):
            if self.step == step:
                return self
            assert self.step, self.words
            self.send(**answers)
        raise AssertionError(self.words)

    def finish(self, **answers):
        self.until(None, **answers)
        assert self.at != self.address, self.words
        return self


def import_list(browser, table, **answers):
    """Import a list, accepting all that the pages suggest but for `answers`."""
    return Import(browser, table).finish(**answers)
