from django.db import models
from django.utils import timezone

from classroom.models import Credential, User


class Token(Credential):
    """Lets a script act as its user. Only a hash is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    # Enough to tell which token a script holds.
    ending = models.CharField(max_length=4)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
