"""The most that a site takes. docs/console.md lists them."""

MAX_NAME = 100  # letters
MAX_DOORS, MAX_GROUPS, MAX_HOLIDAYS, MAX_SPANS = 200, 2000, 1000, 200
MAX_FILES_AT_ONCE = 50
MAX_UPLOAD_BYTES = 500 * 2**20  # in one request
MAX_FORM_BYTES = 2**20
MAX_STRANGERS_FORM_BYTES = 2**16  # of a form that anyone may send, such as the one to sign in
MAX_UPLOADS, MAX_DOWNLOADS, MAX_SIGN_INS = 100, 20, 50  # under way or waiting, at once
MAX_CONNECTIONS = 2000
MAX_WATCHERS = 6  # of live pictures at once; each browser counts once for each door
MAX_STRANGERS = 500  # of those connections, that have shown no session, token, link or door's key
MAX_KEPT_OUT, MAX_PASSES, MAX_CARDS_EACH, MAX_WEBHOOKS = 5000, 5000, 10, 10
MAX_RECIPIENTS, MAX_CHOSEN_PEOPLE = 20, 100  # of alerts; whose arrival one of them hears of
MAX_PRINTED_LINKS = 500  # on one page; a file may hold more
MAX_ADDED_NAMES = 1000  # to one roll call, by hand
MAX_ATTENDANCE_DAYS, MAX_ATTENDANCE_ROWS = 366, 500_000  # at a time; in one CSV
LONGEST_PASS = 366  # days
RESERVE_BYTES = 100 * 2**20  # of the disk are left for revocations
