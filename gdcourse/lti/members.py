"""Giving a platform's people accounts and places in a section. Launches and the roster both come through here."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classroom.models import Enrollment, Role, User, Work
from classroom.sections.lifecycle import save_because

from .messages import Person
from .models import Context, Identity, Membership, Platform


def lock(platform: Platform) -> None:
    """Until the transaction ends, so that a room arriving at once makes each person and section once."""
    Platform.objects.select_for_update(no_key=True).filter(pk=platform.pk).exists()


def identity_of(platform: Platform, person: Person) -> Identity | None:
    return Identity.objects.select_related("user").filter(issuer=platform.issuer, subject=person.subject).first()


def identify(platform: Platform, person: Person) -> Identity:
    return identity_of(platform, person) or Identity.objects.create(
        issuer=platform.issuer,
        subject=person.subject,
        user=User.objects.create_user(_if_free(person.email), name=person.full_name),
    )


@transaction.atomic
def admit(context: Context, people: Sequence[Person], *, listed: bool = False) -> None:
    """Each of `people` has a role: from a launch or, if `listed`, from the roster. What is not new costs no query."""
    lock(context.platform)
    theirs = context.memberships.filter(identity__subject__in=[person.subject for person in people])
    theirs.update(seen_at=timezone.now())
    placed = theirs.filter(identity__user__enrollments__section=context.section).select_related("identity__user")
    known = {each.identity.subject: each for each in placed}
    for person in people:
        membership = known.get(person.subject)
        identity = membership.identity if membership else identify(context.platform, person)
        _fill_in(identity.user, person)
        if membership and membership.role and person.role == (membership.listed_role if listed else membership.role):
            continue
        said = {"role": person.role} | ({"listed_role": person.role} if listed else {})
        context.memberships.update_or_create(identity=identity, defaults=said)
        if not membership or membership.role != person.role:
            _enroll(context, identity.user, person, membership)


@transaction.atomic
def dismiss(context: Context, gone: QuerySet[Membership]) -> None:
    """Drops those who are in no other class that shares the section. Their work stays."""
    lock(context.platform)
    users = list(gone.values_list("identity__user", flat=True))
    gone.update(role=None)
    elsewhere = Membership.objects.filter(context__section=context.section).exclude(role=None)
    leaving = Enrollment.objects.filter(section=context.section, user__in=users, dropped=False)
    for enrollment in leaving.exclude(user__in=elsewhere.values("identity__user")):
        if not _is_last_instructor(enrollment):
            enrollment.dropped = True
            save_because(enrollment, "Dropped", "dropped", reason=f"Not listed by {context.platform}")


def may_link(platform: Platform, person: Person, account: User) -> bool:
    """Whether `account` can take the place of the one that launches and rosters make, with no work left behind."""
    if account.is_guest or account.lti_identities.filter(issuer=platform.issuer).exists():
        return False
    # An account whose address was only typed may yet be handed to that address's owner, and a link would outlast that.
    if not (account.email_verified or account.can_teach or account.email == person.email):
        return False
    if not (identity := identity_of(platform, person)):
        return True
    made = identity.user
    return made.is_guest and made.is_active and not Work.objects.filter(enrollment__user=made).exists()


@transaction.atomic
def link(platform: Platform, person: Person, account: User) -> None:
    """For somebody who has just shown that both the platform's person and the account are theirs."""
    lock(platform)
    if not (identity := identity_of(platform, person)):
        Identity.objects.create(issuer=platform.issuer, subject=person.subject, user=account)
        return
    for place in identity.user.enrollments.all():
        own = account.enrollments.filter(section=place.section_id).first()
        if own:
            own.role = max(own.role, place.role)
            own.dropped, own.on_hold = place.dropped or (own.dropped and not own.on_hold), False
            own.save()
            place.adjustments.exclude(assignment__in=own.adjustments.values("assignment")).update(enrollment=own)
            place.changes.update(enrollment=own)
            place.delete()
        else:
            place.user = account
            place.save()
    # Kept, turned off, since the logs may name it.
    User.objects.filter(pk=identity.user_id).update(is_active=False, email=None)
    identity.user = account
    identity.save()


def _if_free(address: str) -> str | None:
    return address if address and not User.objects.filter(email=address).exists() else None


def _fill_in(user: User, person: Person) -> None:
    """A roster may hold back the name that a launch gives."""
    if not user.name and person.full_name:
        user.name, user.email = person.full_name, user.email or _if_free(person.email)
        user.save(update_fields=["name", "email"])


def _enroll(context: Context, user: User, person: Person, before: Membership | None) -> None:
    assert person.role
    # The address as the login too, so that staff see it even where another account holds it.
    facts = {"role": person.role, "student_id": person.student_id[:100], "login": person.email}
    enrollment, made = Enrollment.objects.get_or_create(section=context.section, user=user, defaults=facts)
    if made:
        return
    if not before:
        enrollment.role = max(enrollment.role, person.role)
    elif not _is_last_instructor(enrollment):
        enrollment.role = person.role
    if enrollment.on_hold or (before and before.role is None):
        enrollment.dropped = enrollment.on_hold = False
    what = f"Enrolled as {enrollment.get_role_display().lower()}"
    save_because(enrollment, what, "role", "dropped", "on_hold", reason=f"As given by {context.platform}")


def _is_last_instructor(enrollment: Enrollment) -> bool:
    instructors = Enrollment.objects.filter(section=enrollment.section_id, role=Role.INSTRUCTOR, dropped=False)
    return enrollment.is_instructor and not instructors.exclude(pk=enrollment.pk).exists()
