from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str | None, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower() if email else None, **fields)
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser, PermissionsMixin):
    """A superuser is an operator: they run the site, and see only the sections that they are in."""

    # In small letters. Someone who came through LTI may have none.
    email = models.EmailField(unique=True, null=True, blank=True)
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, blank=True)
    can_teach = models.BooleanField("may create sections", default=False)
    is_active = models.BooleanField(default=True)

    objects = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    def __str__(self) -> str:
        return self.name or self.email or f"Person {self.pk}"

    @property
    def is_staff(self) -> bool:
        """Whether Django's admin opens. A section's staff is `Enrollment.is_staff`."""
        return self.is_superuser
