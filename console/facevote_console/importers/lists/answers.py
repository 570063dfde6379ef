"""Reading the words by which a list says yes or no, or gives someone's status."""

import re

from facevote_models.names import search_key


def answer_key(cell: str) -> str:
    """Return a cell without its case, accents, hyphens or full stop."""
    return re.sub(r"(?<=\w)[-_](?=\w)", " ", search_key(cell)).removesuffix(".").removesuffix(".0")


def _keys(words: str) -> frozenset[str]:
    return frozenset(answer_key(word.strip()) for word in words.split(","))


TICKS = _keys("x, ✓, ✔, ☑, ✅")
# "T" and "F" are left out, because staff systems write "T" for terminated.
YES = TICKS | _keys("yes, y, true, 1, on, checked, ja, oui, sí, sim, tak, wahr, vrai, verdadero")
NO = _keys("no, n, false, 0, off, unchecked, ☐, nein, non, nee, nej, nei, não, falsch, faux, falso")
IN_GOOD_STANDING = _keys(
    """active, enabled, allowed, current, valid, employed, member, approved, granted, paid,
    paid up, aktiv, actif, activo, activa, attivo, ativo, actief"""
)
ON_TRIAL = _keys("trial, on trial, free trial, trial member, trialing, trialling")
NOT_PAID_UP = _keys(
    """unpaid, overdue, payment overdue, past due, arrears, in arrears, owing, delinquent,
    defaulted, payment failed, failed payment, awaiting payment, pending payment, payment pending,
    frozen, freeze, on freeze, paused, on hold, dormant, prospect, prospective, prospective member,
    enquiry, inquiry, applicant, applied, waitlist, waitlisted, wait list, waiting list,
    pending approval, awaiting approval, rejected, declined, trial ended, trial expired,
    expired trial, not renewed, past member, lapsed member, expelled"""
)
LEAVES = _keys(
    """leave, maternity leave, paternity leave, parental leave, shared parental leave, maternity,
    paternity, adoption leave, family leave, carer's leave, compassionate leave, sick leave,
    medical leave, long term sick, long term leave, extended leave, annual leave, paid leave,
    unpaid leave, study leave, military leave, garden leave, gardening leave, leave of absence,
    sabbatical, sabbatical leave, career break, furlough, furloughed, elternzeit, mutterschutz,
    beurlaubt, en congé, congé maternité, congé parental, excedencia"""
)
ON_LEAVE = LEAVES | {f"on {leave}" for leave in LEAVES}
OUT_OF_STANDING = _keys(
    """inactive, disabled, revoked, blocked, suspended, barred, banned, denied, locked, left,
    leaver, lapsed, expired, terminated, resigned, retired, dismissed, deceased, former, ended,
    former member, former employee, ex member, ex employee, cancelled, canceled, deactivated,
    archived, deleted, removed, withdrawn, closed, invalid, no access, pending,
    inaktiv, gesperrt, ausgetreten, inactif, suspendu, bloqué,
    inactivo, inactiva, baja, suspendido, bloqueado, inattivo, sospeso, inativo, inactief"""
)
KEPT_OUT = ON_LEAVE | NOT_PAID_UP | OUT_OF_STANDING
CARD_TO_COME = _keys(
    """tbc, t.b.c., tba, tbd, to be confirmed, to be issued, to follow, pending, ordered, on order,
    requested, awaiting, awaiting card, not issued, not yet issued, not yet, no card, unknown, ?"""
)
CARD_LOST = _keys(
    """lost, stolen, returned, handed in, handed back, missing, broken, damaged, destroyed,
    cancelled, canceled, deactivated, blocked, revoked, withdrawn, void, verloren, gestohlen,
    zurückgegeben, perdu, volé, rendu"""
)
NEGATION = re.compile("^(?:not|non|no longer|nicht) ")
NOTHING = {
    "",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    "n/a",
    "n.a.",
    "na",
    "nan",
    "nat",
    "none",
    "null",
}


def is_blank(cell: str) -> bool:
    """Return whether a cell is empty, or holds what exports write for an empty one."""
    return cell.casefold() in NOTHING


def is_lost_card(cell: str) -> bool:
    """Return whether a cell says that someone's card is no longer in their hands."""
    return not cell[:1].isdigit() and answer_key(cell) in CARD_LOST


def names_no_card(cell: str) -> bool:
    if cell[:1].isdigit():
        return False
    return is_blank(cell) or answer_key(cell) in CARD_TO_COME or is_lost_card(cell)


def yes_or_no(cell: str) -> bool | None:
    key = answer_key(cell)
    return key in YES if key in YES or key in NO else None


def is_allowed(cell: str) -> bool | None:
    """Read a cell under a heading such as "Enabled" or "Status". None is an unknown word."""
    key = answer_key(cell)
    if key in YES or key in IN_GOOD_STANDING or key in ON_TRIAL:
        return True
    if key in NO or key in KEPT_OUT or NEGATION.sub("", key) in IN_GOOD_STANDING:
        return False
    return None


def is_barred(cell: str) -> bool | None:
    """Read a cell under a heading such as "Blocked", where "active" could mean either."""
    key = answer_key(cell)
    if key in KEPT_OUT:
        return True
    if NEGATION.sub("", key) in KEPT_OUT:
        return False
    return yes_or_no(cell)
