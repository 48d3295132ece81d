"""What the headings of Excel, Canvas, Moodle, Blackboard and registrars' lists mean."""

import re
from dataclasses import dataclass

from .problems import RosterError

# Without case, spaces or punctuation. Where a row has several of one kind, the earliest here that is filled wins.
HEADINGS = {
    "email": "email emailaddress studentemail studentemailaddress primaryemail schoolemail universityemail "
    "campusemail emails emailid mail emailadresse adressedecourriel courriel correoelectrónico direccióndecorreo",
    "login": "sisloginid loginid login username userlogin netid",
    "name": "fullname studentname name student displayname sortablename names nom nombre",
    "first": "firstname givenname givennames forename forenames first vorname prénom",
    "last": "lastname surname familyname last nachname nomdefamille apellidos",
    "student_id": "sisuserid studentsisid sisid studentid idnumber studentnumber studentno studentidnumber "
    "matriculationnumber matrikelnummer idnummer sid userid id",
    "canvas_id": "canvasuserid canvasid",
    "group": "group groups groupname labgroup gruppe gruppen groupe groupes "
    "section sections sectionname labsection childcourseid",
    "role": "role roles",
    "available": "availability",
}
MEANINGS = {heading: kind for kind, headings in HEADINGS.items() for heading in headings.split()}


@dataclass(frozen=True)
class Columns:
    places: dict[str, list[int]]
    is_canvas: bool

    def read(self, cells: list[str]) -> dict[str, str]:
        return {
            kind: next((cells[place] for place in places if place < len(cells) and cells[place]), "")
            for kind, places in self.places.items()
        }


def _key(heading: str) -> str:
    key = re.sub(r"[\W_]", "", heading[:100].casefold())
    # "Email (university)" and "Advisor's email" are told apart by where the word stands.
    return "email" if key not in MEANINGS and re.fullmatch(r"e-?mail( address)? ?\(.*\)", heading, re.I) else key


def known_headings(cells: list[str]) -> int:
    """How many headings a row has, or 0 if none of them says who somebody is."""
    kinds = [MEANINGS.get(_key(cell)) for cell in cells[:100] if "@" not in cell]
    return sum(map(bool, kinds)) if {"email", "login"} & set(kinds) else 0


def columns_of(header: list[str], line: int) -> Columns:
    keys = [_key(cell) for cell in header]
    headings = {kind: names.split() for kind, names in HEADINGS.items()}
    if twice := next((key for key in MEANINGS if keys.count(key) > 1), None):
        raise RosterError(f"Line {line}: two columns are headed “{header[keys.index(twice)]}”. Remove one.")

    # Canvas puts its own number under a heading that means the student's id everywhere else.
    own_number = {"sisloginid": "id", "sisuserid": "id", "studentsisid": "studentid"}
    for sign, heading in own_number.items():
        if sign in keys and heading in headings["student_id"]:
            headings["student_id"].remove(heading)
            headings["canvas_id"].append(heading)
    # Beside a first name alone, or a last name alone, "Name" is the other half.
    found = {MEANINGS.get(key) for key in keys}
    if len(missing := {"first", "last"} - found) == 1:
        headings[missing.pop()] = ["name", "nom", "nombre"]

    places = {kind: [keys.index(name) for name in names if name in keys] for kind, names in headings.items()}
    return Columns(places, is_canvas=bool(places["canvas_id"]) or "sisloginid" in keys)
