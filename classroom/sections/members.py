"""What instructors do to a section's people."""

from django.conf import settings
from django.db import transaction

from ..accounts.mail import invite_by_mail
from ..accounts.ownership import must_accept, sections_taught_by, why_no_copied_link
from ..links import acceptance_link, copied_link
from ..models import Enrollment, Role, Section, User
from ..work import Refused
from .lifecycle import require_unarchived, save_because


def lock(section: Section) -> None:
    """Until the transaction ends, nobody else changes who is in the section."""
    require_unarchived(Section.objects.select_for_update(no_key=True).get(pk=section.pk))


def new_place(section: Section, user: User, role: Role = Role.STUDENT, **details: str) -> Enrollment:
    held = must_accept(user, section)
    return Enrollment(section=section, user=user, role=role, dropped=held, on_hold=held, **details)


@transaction.atomic
def add_person(section: Section, email: str, name: str, role: Role) -> Enrollment:
    lock(section)
    user = User.objects.filter(email=email).first() or User.objects.create_user(email, name=name, home_section=section)
    if section.enrollments.filter(user=user).exists():
        raise Refused(f"{email} is in the list already. Open their name to change their role or restore them.")
    enrollment = new_place(section, user, role)
    enrollment.save()
    if settings.HAS_MAIL:
        invite_by_mail(section, [email])
    return enrollment


@transaction.atomic
def update_person(enrollment: Enrollment) -> None:
    """Saves the role, student id and group that were set on it."""
    lock(enrollment.section)
    save_because(enrollment, "Details changed", "role", "student_id", "group")
    _require_an_instructor(enrollment.section)


@transaction.atomic
def drop(enrollment: Enrollment) -> None:
    lock(enrollment.section)
    reason = "Invitation withdrawn" if enrollment.on_hold else "Dropped"
    enrollment.dropped, enrollment.on_hold = True, False
    save_because(enrollment, reason, "dropped", "on_hold")
    _require_an_instructor(enrollment.section)


@transaction.atomic
def restore(enrollment: Enrollment) -> None:
    lock(enrollment.section)
    if enrollment.dropped and not enrollment.on_hold:
        # Dropping and restoring must not be a way round an invitation that was never accepted.
        held = must_accept(enrollment.user, enrollment.section) and not enrollment.work.exists()
        enrollment.dropped = enrollment.on_hold = held
        save_because(enrollment, "Restored", "dropped", "on_hold")


def _require_an_instructor(section: Section) -> None:
    if not section.enrollments.filter(role=Role.INSTRUCTOR, dropped=False, user__is_active=True).exists():
        raise Refused("A section needs an instructor. Make somebody else one first.")


def awaits_invitation(enrollment: Enrollment) -> bool:
    return enrollment.on_hold or (enrollment.user.is_unclaimed and not enrollment.dropped)


def why_no_link(enrollment: Enrollment, copier: User, taught: set[int] | None = None) -> str:
    if enrollment.on_hold:
        return ""
    return "They were dropped." if enrollment.dropped else why_no_copied_link(enrollment.user, copier, taught)


def link_for(enrollment: Enrollment, copier: User) -> str:
    if reason := why_no_link(enrollment, copier):
        raise Refused(reason, 403)
    save_because(enrollment, "Link copied", "section")
    return _link(enrollment, copier)


def invitations(section: Section, copier: User) -> list[tuple[Enrollment, str, str]]:
    """Each person who has yet to come, with their link or the reason that there is none."""
    taught = sections_taught_by(copier)
    waiting = [(each, why_no_link(each, copier, taught)) for each in people_in(section) if awaits_invitation(each)]
    save_because(section, "Invitation links downloaded", "slug")
    return [(each, "" if reason else _link(each, copier), reason) for each, reason in waiting]


def _link(enrollment: Enrollment, copier: User) -> str:
    return acceptance_link(enrollment) if enrollment.on_hold else copied_link(enrollment.user, copier)


def people_in(section: Section) -> list[Enrollment]:
    """Staff first, then by name."""
    everybody = section.enrollments.select_related("user")
    return sorted(everybody, key=lambda each: (-each.role, str(each.user).casefold()))
