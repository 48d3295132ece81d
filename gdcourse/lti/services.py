"""Calling a platform's grade and roster services, with its tokens and at its pace."""

import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector

from .http import PlatformError, PlatformSession
from .keys import our_registration
from .models import Platform

MOST_PAGES = 2000
FIRST_WAIT_SECONDS = 5
LONGEST_PAUSE = timedelta(minutes=1)
LONGEST_RETRY_AFTER_SECONDS = 6 * 3600

Page = TypeVar("Page")

# By token URL, client and scope: the token, and when it runs out.
_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


def back_off(failures: int, longest: timedelta) -> timedelta:
    return min(timedelta(seconds=FIRST_WAIT_SECONDS * 2 ** min(failures, 20)), longest)


class Services(ServiceConnector):
    def __init__(self, platform: Platform, session: PlatformSession) -> None:
        registration = our_registration().set_client_id(platform.client_id).set_auth_token_url(platform.token_url)
        super().__init__(registration, session)
        self.platform, self.session = platform, session

    def call(self, method: str, url: str, scope: str, headers: dict[str, str], json: Any = None) -> requests.Response:
        """An outage pauses all of this platform's calls, and a success ends the pause."""

        def send() -> requests.Response:
            bearer = {"Authorization": f"Bearer {self._token(scope)}"}
            return self.session.request(method, url, headers=headers | bearer, json=json)

        try:
            try:
                response = send()
            except PlatformError as error:
                # A platform may revoke a token before its time.
                if error.status != 401 or not _tokens.pop(self._token_key(self._scope_key([scope])), None):
                    raise
                response = send()
        except PlatformError as error:
            if error.is_outage:
                asked = timedelta(seconds=min(error.retry_after, LONGEST_RETRY_AFTER_SECONDS))
                pause = max(asked, back_off(self.platform.outages, LONGEST_PAUSE))
                self._note(outages=self.platform.outages + 1, paused_until=timezone.now() + pause, problem=str(error))
            raise
        if self.platform.outages:
            self._note(outages=0, problem="")
        return response

    def pages(self, url: str, scope: str, media_type: str, shape: type[Page]) -> Iterator[Page]:
        """Ends only after the last page. A list that cannot be read to its end raises."""
        origin = urlsplit(url)[:2]
        seen: set[str] = set()
        while url not in seen and len(seen) < MOST_PAGES:
            seen.add(url)
            response = self.call("GET", url, scope, {"Accept": media_type})
            try:
                yield TypeAdapter(shape).validate_python(response.json())
            except (ValidationError, requests.JSONDecodeError) as error:
                raise PlatformError("The platform's answer was not the list that LTI describes.") from error
            if not (following := response.links.get("next")):
                return
            url = urljoin(url, following["url"])
            if urlsplit(url)[:2] != origin:
                raise PlatformError("The list's next page is at another site, which must not see our token.")
        raise PlatformError("The list's pages never end.")

    def _token(self, scope: str) -> str:
        try:
            return self.get_access_token([scope])
        except PlatformError as error:
            if not error.is_outage:
                raise PlatformError(f"We were given no access token. {error}", is_outage=True) from error
            raise
        except (LtiServiceException, KeyError, TypeError, ValueError) as error:
            raise PlatformError("The platform's token URL did not answer with a token.", is_outage=True) from error

    def _token_key(self, scope_key: str) -> tuple[str, str, str]:
        return self.platform.token_url, self.platform.client_id, scope_key

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = _tokens.get(self._token_key(scope_key), (None, 0))
        return token if time.monotonic() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        _tokens[self._token_key(scope_key)] = access_token, time.monotonic() + 0.9 * float(expires_in or 3600)

    def _note(self, **health: Any) -> None:
        Platform.objects.filter(pk=self.platform.pk).update(**health)
        self.platform.outages = health["outages"]
