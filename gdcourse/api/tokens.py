"""Making personal tokens, and finding whose one is."""

import hashlib
import secrets

from classroom.models import User

from .models import Token

# Lets a scanner for leaked secrets recognise one.
PREFIX = "gdc_"


def new_token(user: User, name: str) -> str:
    secret = PREFIX + secrets.token_hex(24)
    Token.objects.create(user=user, name=name, digest=_digest(secret), ending=secret[-4:])
    return secret


def owner_of(secret: str) -> User | None:
    return next(iter(User.objects.filter(tokens__digest=_digest(secret), is_active=True)), None)


def _digest(secret: str) -> str:
    # A token is too random to guess, so it needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()
