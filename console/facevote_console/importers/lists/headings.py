"""The headings that staff and membership systems give their columns."""

import re

from facevote_console.importers.lists.meanings import Meaning
from facevote_models.names import search_key

# Any of the first words with any of the second names an id, as in "Pers.-No." or "Payroll ref".
ID_OWNERS = """
    employee empl emp staff personnel personal pers member membership student worker associate
    colleague volunteer payroll hr person mitarbeiter ma mitglieds mitgl matrikel personeels
    medewerker lid medlems anställnings ansatt"""
ID_WORDS = "id number no nr num nbr nummer ref reference"
# These are numbers that a state gives, or telephone numbers.
NOT_IDS = ("personal number", "person nummer", "person nr")
PAIRS = (f"{owner} {word}" for owner in ID_OWNERS.split() for word in ID_WORDS.split())
ID_HEADINGS = ", ".join(pair for pair in PAIRS if pair not in NOT_IDS)

# Where two columns could both say who someone is, the heading that comes first here is taken.
HEADINGS = {
    Meaning.NAME: """
        full name, name, names, display name, name surname, name and surname, first and last name,
        last name first name, legal name, cardholder name, cardholder, vollständiger name,
        nom complet, nom et prénom, nom, nombre completo, nombre y apellidos, nombre,
        nome completo, nome e cognome, nome, volledige naam, naam, namn, navn, nimi,
        imię i nazwisko, person, employee, staff member, member, student, mitarbeiter, mitglied""",
    Meaning.FIRST_NAME: """
        first name, first names, given name, given names, forename, forenames, first, fname,
        name first, christian name, legal first name, vorname, prénom, voornaam, förnamn, fornavn,
        etunimi, imię""",
    Meaning.LAST_NAME: """
        last name, surname, family name, last, lname, name last, legal last name, nachname,
        familienname, nom de famille, apellidos, apellido, cognome, sobrenome, apelido,
        achternaam, efternamn, efternavn, etternavn, sukunimi, nazwisko""",
    Meaning.EXTERNAL_ID: f"""
        external id, ext id, {ID_HEADINGS}, employee code, emp code, staff code, member code, pernr,
        matricule, no matricule, numéro de matricule, matricule salarié, no adhérent,
        no d'adhérent, numéro d'adhérent, matricola, matrícula, número de empleado, no empleado,
        no de empleado, número de socio, no de socio, no socio, customer id,
        customer number, client id, contact id, user id, unique id, id, id number, id no""",
    Meaning.EMAIL: """
        email, email address, work email, work email address, business email, company email,
        primary email, mail, email adresse, adresse email, courriel, correo, correo electrónico,
        email adres, e post, personal email, home email""",
    Meaning.GROUPS: """
        groups, group, group name, group names, access groups, access group, door groups,
        door group, gruppen, gruppe, groupes, groupe, grupos, grupo, gruppi, gruppo, groepen,
        groep""",
    Meaning.STARTS: """
        starts, start, start date, from, starts on, starts at, starting date, date from, from date,
        valid from, active from, effective from, begins, begin date, first day, hire date,
        date of hire, date hired, hired, join date, joining date, date of joining, date joined,
        joined, member since, activation date, beginn, eintritt, eintrittsdatum, gültig ab,
        gültig von, startdatum, date de début, début, date d'entrée, fecha de inicio,
        fecha de alta, data inizio, data di inizio, geldig vanaf""",
    Meaning.ENDS: """
        ends, end, end date, expires, expiry, until, ends on, ends at, expires on, expires at,
        expiry date, expiration, expiration date, expire date, date to, to date, valid until,
        valid to, valid till, valid through, valid thru, active until, paid until, paid through,
        leaving date, leave date, leaver date, date of leaving, date left, left on, last day,
        last working day, last day of work, termination date, exit date, finish date,
        departure date, ende, enddatum, austritt, austrittsdatum, gültig bis, ablaufdatum,
        vertragsende, date de fin, date de sortie, date d'expiration, valable jusqu'au,
        fecha de fin, fecha de baja, válido hasta, data fine, data di fine, scadenza, einddatum,
        geldig tot, slutdatum""",
    Meaning.ALLOWED: """
        enabled, active, status, allowed, has access, currently active, aktiv, actif, activo,
        attivo, ativo, actief, statut""",
    Meaning.BARRED: """
        revoked, disabled, blocked, suspended, inactive, not active, not enabled, not allowed,
        no access, deactivated, barred, banned, denied, locked, locked out, archived, deleted,
        left, has left, leaver, terminated, expired, lapsed, cancelled, canceled, gesperrt,
        inaktiv, deaktiviert, ausgetreten, bloqué, désactivé, suspendu, inactif, bloqueado,
        inactivo, suspendido, bloccato, sospeso, geblokkeerd, inactief""",
    Meaning.CONSENT: """
        consent, consented, consent given, face consent, biometric consent,
        face recognition consent, einwilligung, consentement, consentimiento""",
    Meaning.CARD: """
        card, cards, card number, card numbers, card no, card nr, card num, card id, card uid,
        access card, access card number, key card, badge, badges, badge number, badge no, badge id,
        fob, fob number, fob no, fob id, key fob, rfid, rfid tag, rfid number, karte, kartennummer,
        numéro de badge, tarjeta, pasnummer""",
    Meaning.FACILITY: "facility code, card facility code, site code, facility, fc",
}
# These mean an end over dates, whatever they mean over other cells.
ENDS_OVER_DATES = {"to", "till", "bis", "fin", "hasta", "leaving", "left", "terminated", "expired"}
# These mean a status over words such as "yes" and "suspended", and nothing over others.
ALLOWED_OVER_STATUSES = {"access", "state", "valid", "current", "employed", "estado", "stato"}

FORMAT_HINT = re.compile(
    r"[(\[]\s*(?:y(?:es)?\s*/\s*no?|true\s*/\s*false|optional|required|s|[dmy]+(?:\W[dmy]+){2})"
    r"\s*[)\]]"
)
NUMBER_SIGN = re.compile(r"#|\bn ?°")
OF_A_PERSON = re.compile("^(?:employee|member|staff|student|person|worker|customer|user)s??")
OF_THEIR_ACCESS = re.compile("^(?:is|access|account|contract|employment|membership|subscription)")
ABOUT_ACCESS = (Meaning.STARTS, Meaning.ENDS, Meaning.ALLOWED, Meaning.BARRED)
NUMBERED = (Meaning.GROUPS, Meaning.CARD, Meaning.FACILITY)


def heading_words(heading: str) -> list[str]:
    """Return a heading's words, without case, accents or a hint such as "(Y/N)"."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", " ".join(heading[:200].split()))
    plain = NUMBER_SIGN.sub(" no ", FORMAT_HINT.sub("", search_key(spaced)))
    return re.findall(r"[^\W_]+", plain)


def heading_key(heading: str) -> str:
    """Return a key that is equal for "Start date", "START_DATE" and "startDate"."""
    return "".join(heading_words(heading))


def keys_of(headings: str) -> list[str]:
    return [heading_key(each) for each in headings.split(",")]


MEANINGS = {key: meaning for meaning, listed in HEADINGS.items() for key in keys_of(listed)}
RANKS = {key: rank for rank, key in enumerate(MEANINGS)}


def known_key(heading: str) -> str | None:
    """Return the key in `MEANINGS` for a heading, also for "Employee surname" or "Card 2"."""
    key = heading_key(heading)
    if key in MEANINGS:
        return key
    if MEANINGS.get(bare := key.rstrip("0123456789")) in NUMBERED:
        return bare
    if MEANINGS.get(bare := OF_THEIR_ACCESS.sub("", key)) in ABOUT_ACCESS:
        return bare
    bare = OF_A_PERSON.sub("", key)
    # A user name is for signing in, and an employee group is a grade of pay.
    if bare in MEANINGS and key != "username" and MEANINGS[bare] != Meaning.GROUPS:
        return bare
    return None


def meaning_of(heading: str) -> Meaning | None:
    return MEANINGS.get(known_key(heading) or "")
