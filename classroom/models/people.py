from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str | None, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower() if email else None, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_superuser=True, can_teach=True, email_verified=True, **fields)


def shown_name(user_id: int, name: str, email: str | None) -> str:
    return name or email or f"Person {user_id}"


class User(AbstractBaseUser, PermissionsMixin):
    """A superuser is an operator: they run the site, and see only the sections that they are in."""

    # In small letters. Someone who came through LTI may have none.
    email = models.EmailField("email address", unique=True, null=True, blank=True)
    # Shown by a mailed link or by single sign-on, or vouched for by an operator. Typing it shows nothing.
    email_verified = models.BooleanField("address confirmed", default=False)
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, blank=True)
    can_teach = models.BooleanField("may create sections", default=False)
    is_active = models.BooleanField("may sign in", default=True)
    # The section whose roster or join link made the account. Only its instructors may hand out a link to it.
    home_section = models.ForeignKey("Section", models.SET_NULL, null=True, blank=True, related_name="+")
    # Set when an account loses the confirmed address or home section that told it from a learning platform's guest.
    signs_in_here = models.BooleanField(default=False)
    # Part of every link to the account, so that using one ends them all.
    links_used = models.PositiveIntegerField(default=0)

    objects = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    class Meta:
        verbose_name = "account"

    def __str__(self) -> str:
        return shown_name(self.pk, self.name, self.email)

    @property
    def is_staff(self) -> bool:
        """Whether Django's admin opens. A section's staff is `Enrollment.is_staff`."""
        return self.is_superuser

    @property
    def is_guest(self) -> bool:
        """Whether they can come in only through a learning platform. Their address, if any, opens nothing."""
        is_local = self.email_verified or self.home_section_id or self.signs_in_here or self.has_usable_password()
        return not (self.email and is_local)

    @property
    def is_unclaimed(self) -> bool:
        """Whether the account was made for somebody who has never signed in to it."""
        return not (self.last_login or self.has_usable_password() or self.is_guest)


class Credential(models.Model):
    """Opens the account of its `user` without the password, and so is deleted when the password is reset."""

    class Meta:
        abstract = True


class RateLimitCounter(models.Model):
    """How often something was tried lately. In the database, so that every web process counts together."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.count} tries"


class SentForm(models.Model):
    """A form that was sent lately, with its answer. `classroom.repeated_forms` gives that to a second sending."""

    key = models.CharField(max_length=64, primary_key=True)
    # A hash of the browser and the address.
    page = models.CharField(max_length=64, db_index=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    # Encrypted. None while the first sending is being handled.
    answer = models.TextField(null=True, blank=True)  # noqa: DJ001

    def __str__(self) -> str:
        return f"Form sent at {self.sent_at}"


class OutgoingEmail(models.Model):
    """Mail that has not been sent. One with a link is written only as it leaves, so no link rests in the database."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        JOIN = "join"
        NOTICE = "notice"
        RESET = "reset"

    kind = models.CharField(max_length=10, choices=Kind)
    email = models.EmailField()
    section = models.ForeignKey("Section", models.CASCADE, null=True, blank=True, related_name="outgoing_mail")
    # A notice's subject, and its body from the second line on.
    text = models.TextField(blank=True)
    tries = models.PositiveSmallIntegerField(default=0)
    # None for an invitation that was given up, which is kept so that the People page can say so.
    send_after = models.DateTimeField(default=timezone.now, null=True, blank=True)
    # Why the last try failed, in the mail server's words where it gave any.
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Email {self.pk}"
