"""What a roster would do to a section, and doing it. Nobody is ever removed, and an empty cell erases nothing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction

from ..accounts.mail import invite_by_mail
from ..accounts.ownership import must_accept
from ..models import Enrollment, Role, Section, User
from ..sections.lifecycle import lock, log, require_unarchived
from ..sections.members import ROSTER_DETAILS, new_enrollment
from .reading import Entry, Roster

BATCH = 2000


@dataclass(frozen=True)
class Outcome:
    line: int
    email: str
    name: str
    note: str
    student_id: str
    group: str


@dataclass
class Plan:
    added: list[Outcome] = field(default_factory=list)
    changed: list[Outcome] = field(default_factory=list)
    skipped: list[Outcome] = field(default_factory=list)
    unchanged: int = 0

    def __str__(self) -> str:
        counts = len(self.added), len(self.changed), len(self.skipped), self.unchanged
        return "{:,} added, {:,} changed, {:,} skipped, {:,} unchanged".format(*counts)


@dataclass
class _Writes:
    newcomers: list[Entry] = field(default_factory=list)
    enrollments: list[Enrollment] = field(default_factory=list)
    renamed: list[User] = field(default_factory=list)


def preview(section: Section, roster: Roster) -> Plan:
    require_unarchived(section)
    return _compare(section, roster)[0]


@transaction.atomic
def apply(section: Section, roster: Roster, invite: bool = False, by: User | None = None) -> Plan:
    """Imports all or nothing. With `invite` and a mail server, those who are added get an invitation."""
    lock(section)
    plan, writes = _compare(section, roster)
    no_password = make_password(None)
    # An address that has an account keeps it, even if that was made a moment ago by somebody else.
    # In one order, or two sections' imports could each wait for an account that the other has just made.
    in_order = sorted(writes.newcomers, key=lambda each: each.email)
    accounts = (User(email=each.email, name=each.name, password=no_password, home_section=section) for each in in_order)
    User.objects.bulk_create(accounts, BATCH, ignore_conflicts=True)
    users = _accounts(writes.newcomers)
    enrollments = (
        new_enrollment(section, users[each.email], Role.STUDENT, **_details(each)) for each in writes.newcomers
    )
    # A launch from a learning platform may have enrolled one of them meanwhile.
    Enrollment.objects.bulk_create(enrollments, BATCH, ignore_conflicts=True)
    # An insert that conflicts updates many rows far faster than bulk_update does.
    Enrollment.objects.bulk_create(
        writes.enrollments, BATCH, update_conflicts=True, update_fields=ROSTER_DETAILS, unique_fields=["pk"]
    )
    User.objects.bulk_create(writes.renamed, BATCH, update_conflicts=True, update_fields=["name"], unique_fields=["pk"])
    if plan.added or plan.changed:
        log(section, f"Imported a roster: {plan}", by)
    if invite and settings.HAS_MAIL:
        invite_by_mail(section, (email for email, user in users.items() if user.is_active))
    return plan


def _compare(section: Section, roster: Roster) -> tuple[Plan, _Writes]:
    plan, writes = Plan(skipped=[_outcome(each, each.skip) for each in roster.skipped]), _Writes()
    enrolled = {each.user.email: each for each in section.enrollments.select_related("user")}
    shared_ids = _shared_ids(roster, enrolled.values())
    users = _accounts([each for each in roster.people if each.email not in enrolled])
    for entry in roster.people:
        if not (enrollment := enrolled.get(entry.email)):
            notes = []
            if entry.email in users and not users[entry.email].is_active:
                notes.append("Has an account that the site's operator has switched off")
            if entry.email in users and must_accept(users[entry.email], section):
                notes.append("Has an account whose address is not confirmed, so must accept an invitation first")
            plan.added.append(_outcome(entry, ". ".join(notes + shared_ids.get(entry.email, []))))
            writes.newcomers.append(entry)
        elif enrollment.is_staff:
            plan.skipped.append(_outcome(entry, "On this section's staff"))
        elif enrollment.dropped and not enrollment.on_hold:
            plan.skipped.append(_outcome(entry, "Was dropped; restore them on the People page"))
        elif notes := _update(enrollment, entry, writes):
            plan.changed.append(_outcome(entry, ". ".join(notes + shared_ids.get(entry.email, []))))
        else:
            plan.unchanged += 1
    plan.skipped.sort(key=lambda each: each.line)
    return plan, writes


def _shared_ids(roster: Roster, enrolled: Iterable[Enrollment]) -> dict[str, list[str]]:
    """Returns a note for each address whose student ID somebody else would have too, in the roster or the section."""
    ids = {each.user.email or str(each.user): each.student_id for each in enrolled}
    ids |= {each.email: each.student_id for each in roster.people if each.student_id}
    holders = defaultdict(list)
    for who, student_id in ids.items():
        holders[student_id].append(who)
    return {
        who: [f"{people[1] if who == people[0] else people[0]} has this student ID too"]
        for student_id, people in holders.items()
        if student_id and len(people) > 1
        for who in people
    }


def _update(enrollment: Enrollment, entry: Entry, writes: _Writes) -> list[str]:
    """Changes the objects, not yet the database, and says what changed."""
    user, notes = enrollment.user, []
    for name, new in _details(entry).items():
        if new and new != (old := getattr(enrollment, name)):
            notes.append(f"{ROSTER_DETAILS[name]}: {old or 'none'} → {new}")
            setattr(enrollment, name, new)
    if notes:
        writes.enrollments.append(enrollment)
        if not (user.email_verified or user.is_unclaimed or user.is_guest):
            notes.append(f"The address is not confirmed; its account is named “{user.name}”")
    # Once somebody has come, their name is their own.
    if entry.name and entry.name != user.name and user.is_unclaimed and user.home_section_id == enrollment.section_id:
        notes.append(f"Name: {user.name or 'none'} → {entry.name}")
        user.name = entry.name
        writes.renamed.append(user)
    return notes


def _accounts(entries: list[Entry]) -> dict[str, User]:
    return User.objects.in_bulk([each.email for each in entries], field_name="email")


def _details(entry: Entry) -> dict[str, str]:
    return {name: getattr(entry, name) for name in ROSTER_DETAILS}


def _outcome(entry: Entry, note: str) -> Outcome:
    return Outcome(entry.line, entry.email, entry.name, note, entry.student_id, entry.group)
