"""What instructors do to a section's people."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction

from ..accounts.mail import invite_by_mail, on_its_way
from ..accounts.ownership import must_accept, replace_credentials, sections_taught_by, why_no_copied_link
from ..links import acceptance_link, copied_link
from ..models import Enrollment, Role, Section, User
from ..refusals import Refused
from ..search import plain
from .lifecycle import lock, log, save_and_log

# The fields of an enrollment that a roster fills, with their labels.
ROSTER_DETAILS = {"student_id": "Student ID", "group": "Group", "canvas_id": "Canvas ID", "login": "Canvas login"}
NEEDS_INSTRUCTOR = "A section needs an instructor who has signed in and still can. Add one, and wait until they have."


def new_enrollment(section: Section, user: User, role: Role, **details: str) -> Enrollment:
    held = must_accept(user, section)
    return Enrollment(section=section, user=user, role=role, dropped=held, on_hold=held, **details)


@transaction.atomic
def add_person(section: Section, email: str, name: str, role: Role, by: User) -> Enrollment:
    lock(section)
    user = _account_for(email, name, section)
    if section.enrollments.filter(user=user).exists():
        raise Refused(f"{email} is in the list already. Open their name to change their role or restore them.")
    enrollment = new_enrollment(section, user, role)
    enrollment.save()
    log(enrollment, f"Added as {role.label.lower()}", by)
    return enrollment


@transaction.atomic
def appoint_instructor(section: Section, email: str, operator: User) -> Enrollment:
    """Gives any section an instructor. The operator vouches for the account, so nothing is put on hold."""
    user = _account_for(email, "", section)
    if not user.is_active:
        raise Refused(f"The account for {email} is switched off.")
    standing = {"role": Role.INSTRUCTOR, "dropped": False, "on_hold": False}
    enrollment, _ = Enrollment.objects.update_or_create(standing, section=section, user=user)
    log(section, "The site's operator added an instructor", operator)
    log(enrollment, "Made an instructor by the site's operator", operator)
    return enrollment


def _account_for(email: str, name: str, section: Section) -> User:
    new = {"name": name, "home_section": section, "password": make_password(None)}
    return User.objects.get_or_create(new, email=email)[0]


def send_invitation(enrollment: Enrollment) -> str:
    """Mails one where that is possible, and returns a sentence that says what happened or is left to do."""
    user = enrollment.user
    if not user.is_active:
        return "The site's operator has switched their account off, so they get no invitation and cannot sign in."
    if settings.HAS_MAIL and user.email:
        invite_by_mail(enrollment.section, [user.email])
        return on_its_way("An invitation", user.email)
    needs_link = enrollment.on_hold or (user.is_unclaimed and settings.HAS_PASSWORDS)
    return "Nothing has been sent: make their invitation link, and send it to them." if needs_link else ""


@transaction.atomic
def update_person(enrollment: Enrollment, changes: dict[str, str], by: User) -> None:
    """Saves the fields that were set on it. `changes` has a line of the log for each."""
    lock(enrollment.section)
    if changes:
        save_and_log(enrollment, "\n".join(changes.values()), *changes, by=by)
    _require_an_instructor(enrollment.section)


@transaction.atomic
def drop(enrollment: Enrollment, by: User) -> None:
    lock(enrollment.section)
    enrollment.refresh_from_db()
    if enrollment.on_hold or not enrollment.dropped:
        reason = "Invitation withdrawn" if enrollment.on_hold else "Dropped"
        enrollment.dropped, enrollment.on_hold, enrollment.never_accepted = True, False, enrollment.on_hold
        save_and_log(enrollment, reason, "dropped", "on_hold", "never_accepted", by=by)
    _require_an_instructor(enrollment.section)


@transaction.atomic
def restore(enrollment: Enrollment, by: User) -> None:
    lock(enrollment.section)
    enrollment.refresh_from_db()
    if enrollment.dropped and not enrollment.on_hold:
        # Dropping and restoring must not be a way round an invitation that was never accepted.
        held = enrollment.never_accepted and must_accept(enrollment.user, enrollment.section)
        enrollment.dropped, enrollment.on_hold, enrollment.never_accepted = held, held, False
        save_and_log(enrollment, "Restored", "dropped", "on_hold", "never_accepted", by=by)


def may_free_address(enrollment: Enrollment, by: User) -> bool:
    """Says whether somebody only typed this account's address, and `by` teaches every section that it is in."""
    user = enrollment.user
    is_in_use = not (user.is_unclaimed or enrollment.on_hold or enrollment.section.archived_at)
    return is_in_use and not why_no_copied_link(user, by)


@transaction.atomic
def free_address(enrollment: Enrollment, by: User) -> Enrollment:
    """Gives the address and the roster's details to a new account, so that their owner inherits nobody's work."""
    section, user = enrollment.section, enrollment.user
    lock(section)
    if not (user.email and may_free_address(enrollment, by)):
        raise Refused("Only the site's operator can take the address from this account.", 403)
    email, user.email = user.email, None
    replace_credentials(user, None)
    details = {name: getattr(enrollment, name) for name in ROSTER_DETAILS}
    section.enrollments.filter(pk=enrollment.pk).update(dropped=True, **dict.fromkeys(details, ""))
    log(enrollment, f"Dropped, and {email} given to its owner", by)
    owner = Enrollment.objects.create(section=section, user=_account_for(email, "", section), **details)
    log(owner, f"Added in place of an account named “{user.name}”, which had used this address", by)
    return owner


def working_instructors(section: Section) -> list[User]:
    """Returns those who can sign in. Somebody who has never come may be a mistyped address."""
    enrollments = section.enrollments.filter(role=Role.INSTRUCTOR, dropped=False, user__is_active=True)
    return [each.user for each in enrollments.select_related("user") if not each.user.is_unclaimed]


def is_last_instructor(enrollment: Enrollment) -> bool:
    """Says whether the section would have no instructor who can sign in without this one."""
    return enrollment.is_instructor and not set(working_instructors(enrollment.section)) - {enrollment.user}


def sections_that_depend_on(user: User) -> list[Section]:
    """Returns the unarchived sections that have other people, and no other instructor who can sign in."""
    enrollments = user.enrollments.filter(role=Role.INSTRUCTOR, dropped=False, section__archived_at=None)
    return [
        each.section
        for each in enrollments.select_related("section")
        if is_last_instructor(each) and each.section.enrollments.filter(dropped=False).exclude(user=user).exists()
    ]


def _require_an_instructor(section: Section) -> None:
    if not working_instructors(section):
        raise Refused(NEEDS_INSTRUCTOR)


def awaits_invitation(enrollment: Enrollment) -> bool:
    user = enrollment.user
    return user.is_active and (enrollment.on_hold or (user.is_unclaimed and not enrollment.dropped))


def why_no_link(enrollment: Enrollment, copier: User, taught: set[int] | None = None) -> str:
    if enrollment.on_hold:
        return ""
    if enrollment.dropped:
        return "They were dropped."
    # Links that were copied before mail was turned on still work.
    return "This site mails its links." if settings.HAS_MAIL else why_no_copied_link(enrollment.user, copier, taught)


def link_for(enrollment: Enrollment, copier: User) -> str:
    if reason := why_no_link(enrollment, copier):
        raise Refused(reason, 403)
    log(enrollment, "Made a link for them", copier)
    return _link(enrollment, copier)


def invitations(section: Section, copier: User) -> list[tuple[Enrollment, str, str]]:
    """Returns each person who has yet to come, with their link or the reason that there is none."""
    taught = sections_taught_by(copier)
    waiting = [(each, why_no_link(each, copier, taught)) for each in people_in(section) if awaits_invitation(each)]
    log(section, "Downloaded the invitation links", copier)
    return [(each, "" if reason else _link(each, copier), reason) for each, reason in waiting]


def _link(enrollment: Enrollment, copier: User) -> str:
    return acceptance_link(enrollment) if enrollment.on_hold else copied_link(enrollment.user, copier)


def people_in(section: Section) -> list[Enrollment]:
    """Returns everybody in the section, staff first and then by name."""
    everybody = section.enrollments.select_related("user")
    return sorted(everybody, key=lambda each: (-each.role, plain(str(each.user))))
