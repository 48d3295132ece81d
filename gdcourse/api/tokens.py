"""Making personal tokens, and finding whose one is."""

import hashlib
import secrets

from django.db.models import QuerySet

from classroom.models import User
from classroom.queries import compiled_once

from .models import Token

# Lets a scanner for leaked secrets recognise one.
PREFIX = "gdc_"


def new_token(user: User, name: str) -> str:
    secret = PREFIX + secrets.token_hex(24)
    Token.objects.create(user=user, name=name, digest=_digest(secret), ending=secret[-4:])
    return secret


def owner_of(secret: str) -> User | None:
    return next(iter(_owners(_digest(secret))), None)


@compiled_once
def _owners(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


def _digest(secret: str) -> str:
    # A token is too random to guess, so it needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
