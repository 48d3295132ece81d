"""Whose an account is.

Anybody can type an address, at a join link or into a roster. So until an address is confirmed, its account gets
into a section only by something that the section handed out, and a link to it is copied only by an instructor who
already teaches every section that it is in.
"""

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db.models import Q

from ..models import Credential, Enrollment, Role, Section, User

SWITCHED_OFF = "This account has been switched off. Ask whoever runs this site."


def must_accept(user: User, section: Section) -> bool:
    """Says whether enrolling this account could let in somebody other than its address's owner."""
    return not (user.email_verified or user.is_unclaimed or user.home_section_id == section.pk)


def sections_taught_by(user: User) -> set[int]:
    return set(user.enrollments.filter(role=Role.INSTRUCTOR, dropped=False).values_list("section_id", flat=True))


def why_no_copied_link(user: User, copier: User, taught: set[int] | None = None) -> str:
    """Returns why this instructor may not hold a link that sets this account's password, or "" if they may."""
    if not settings.HAS_PASSWORDS:
        return "This site has no passwords."
    if not user.is_active:
        return "The site's operator has switched this account off."
    if user.is_guest:
        return "They sign in through their learning platform."
    taught = sections_taught_by(copier) if taught is None else taught
    # Dropped places count: they hold work, and can be restored.
    enrollments = [] if user.is_unclaimed else list(user.enrollments.filter(on_hold=False))
    if user.can_teach or user.is_superuser or any(each.is_instructor for each in enrollments):
        cause = "It is an instructor's or an operator's"
    elif user.email_verified:
        cause = "Its address has been confirmed, which a new password from the operator does too"
    elif user.home_section_id not in taught:
        cause = "None of your sections made this account"
    elif any(each.section_id not in taught for each in enrollments):
        cause = "It is also in a section that you do not teach"
    else:
        return ""
    return f"Only the site's operator can make a link to this account. {cause}."


def claim_by_copied_link(user: User, copier: User, password_hash: str) -> None:
    """Sets the password, and puts other instructors' sections on hold, since the link may have gone to anybody."""
    elsewhere = user.enrollments.exclude(section__in=sections_taught_by(copier))
    elsewhere.filter(dropped=True, on_hold=False).update(never_accepted=True)
    elsewhere.filter(dropped=False).update(dropped=True, on_hold=True)
    replace_credentials(user, password_hash)


def confirm_address(user: User, password_hash: str | None) -> None:
    """Hands the account to its address's owner: shuts out whoever held it, and opens enrollments on hold."""
    user.email_verified = bool(user.email)
    replace_credentials(user, password_hash)
    if user.email_verified:
        user.enrollments.filter(on_hold=True, section__archived_at=None).update(dropped=False, on_hold=False)


def replace_credentials(user: User, password_hash: str | None) -> None:
    """Saves the account with a new hash. Even an unusable one ends every session and every link."""
    user.password = password_hash or make_password(None)
    user.save()
    for model in apps.get_models():
        if issubclass(model, Credential):
            model._default_manager.filter(Q(user=user)).delete()


def accept(enrollment: Enrollment) -> None:
    enrollment.dropped = enrollment.on_hold = False
    enrollment.save()
