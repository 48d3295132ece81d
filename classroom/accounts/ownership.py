"""Whose an account is.

Anybody can type an address, at a join link or into a roster. So until an address is confirmed, its account gets
into a section only by something that the section handed out, and a link to it is copied only by an instructor who
already teaches every section that it is in.
"""

from django.conf import settings
from django.contrib.auth.hashers import make_password

from ..models import Credential, Enrollment, Role, Section, User


def must_accept(user: User, section: Section) -> bool:
    """Whether a place given to this account's address could reach somebody other than the address's owner."""
    return not (user.email_verified or user.is_unclaimed or user.home_section_id == section.pk)


def sections_taught_by(user: User) -> set[int]:
    return set(user.enrollments.filter(role=Role.INSTRUCTOR, dropped=False).values_list("section_id", flat=True))


def why_no_copied_link(user: User, copier: User, taught: set[int] | None = None) -> str:
    """Why this instructor may not have a link that sets this account's password, or "" if they may."""
    if settings.HAS_MAIL or not settings.HAS_PASSWORDS:
        return "This site mails its links." if settings.HAS_PASSWORDS else "This site has no passwords."
    if user.is_guest:
        return "They sign in through their learning platform."
    taught = sections_taught_by(copier) if taught is None else taught
    is_ours = user.home_section_id in taught and not (user.email_verified or user.can_teach or user.is_superuser)
    # Dropped places count: they hold work, and can be restored.
    if is_ours and (
        user.is_unclaimed
        or all(each.section_id in taught and not each.is_instructor for each in user.enrollments.filter(on_hold=False))
    ):
        return ""
    return "This account is not your sections' alone, so only the site's operator can make a link to it."


def claim_by_copied_link(user: User, copier: User, password_hash: str) -> None:
    """The link may have gone to anybody, so other instructors' sections wait for their own invitation."""
    elsewhere = user.enrollments.filter(dropped=False).exclude(section__in=sections_taught_by(copier))
    elsewhere.update(dropped=True, on_hold=True)
    _change_hands(user, password_hash)


def confirm_address(user: User, password_hash: str | None) -> None:
    """The address's owner has come. Whoever held the account before is shut out, and places on hold open."""
    user.email_verified = bool(user.email)
    _change_hands(user, password_hash)
    if user.email_verified:
        user.enrollments.filter(on_hold=True, section__archived_at=None).update(dropped=False, on_hold=False)


def _change_hands(user: User, password_hash: str | None) -> None:
    # A new hash, even an unusable one, ends every session and every link.
    user.password = password_hash or make_password(None)
    user.save()
    for relation in User._meta.related_objects:
        if isinstance(model := relation.related_model, type) and issubclass(model, Credential):
            model._default_manager.filter(**{relation.field.name: user}).delete()


def accept(enrollment: Enrollment) -> None:
    enrollment.dropped = enrollment.on_hold = False
    enrollment.save()
