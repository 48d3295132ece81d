"""Calling a site's API, on the standard library alone so that `gdcourse submit` starts quickly anywhere."""

import json
import socket
import ssl
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import click

from ._terminal import harmless

TIMEOUT_SECONDS = 60
# Before each new try, unless the site says how long to wait.
PAUSES = (0.25, 1, 2, 4)
LONGEST_PAUSE = 120
WORTH_REPEATING = (429, 502, 503, 504)


class Failure(click.ClickException):
    """There is no report."""

    exit_code = 2

    def format_message(self) -> str:
        return harmless(self.message)


class _StayPut(HTTPRedirectHandler):
    """Following a redirect would hand the token to whichever host it names."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = _checked_url(url.strip()), token.strip()
        if not (self.token and self.token.isascii() and self.token.isprintable()):
            raise Failure(f"Set GDCOURSE_TOKEN to a token from {self.url}/accounts/tokens/")
        self.opener = build_opener(_StayPut)

    def call(self, route: str, body: dict[str, Any] | None = None, idempotency_key: str = "") -> dict[str, Any]:
        """Repeats a request that failed on its way, so a POST needs its `idempotency_key`."""
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json", "User-Agent": "gdcourse"}
        if body:
            headers |= {"Content-Type": "application/json", "Idempotency-Key": idempotency_key}
        request = Request(f"{self.url}/api/{route}", json.dumps(body).encode() if body else None, headers)
        for pause in [*PAUSES, None]:
            try:
                with self.opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                    return self._submission(response.read())
            except HTTPError as error:
                problem, lasts = self._refusal(error), error.code not in WORTH_REPEATING
                asked = error.headers.get("Retry-After", "")
                pause = int(asked) if pause and asked.isdecimal() else pause
            except (OSError, HTTPException) as error:
                cause = error.reason if isinstance(error, URLError) else error
                problem = f"No answer from {self.url}: {cause}. Check GDCOURSE_URL and your connection."
                lasts = isinstance(cause, socket.gaierror | ssl.SSLCertVerificationError)
            if lasts or pause is None or pause > LONGEST_PAUSE:
                break
            click.echo(harmless(f"{problem} Trying again in {pause:g} s."), err=True)
            sleep(pause)
        raise Failure(problem)

    def _submission(self, answer: bytes) -> dict[str, Any]:
        if {"id", "status", "report"} <= (found := _as_object(answer)).keys():
            return found
        raise Failure(f"{self.url} did not answer as a gdcourse site does. Check GDCOURSE_URL.")

    def _refusal(self, error: HTTPError) -> str:
        if error.code == 401:
            return f"The site does not know that GDCOURSE_TOKEN. Make a new one at {self.url}/accounts/tokens/"
        if 300 <= error.code < 400:
            return (
                f"{self.url} redirects to {error.headers.get('Location')}. Set GDCOURSE_URL to the site's own address."
            )
        try:
            detail = _as_object(error.read()).get("detail")
        except (OSError, HTTPException):
            detail = None
        if detail and error.code == 404:
            return f"{detail} The names are in the exercise page's address: /sections/SECTION/exercises/EXERCISE/"
        advice = "" if error.code >= 500 else " Check that GDCOURSE_URL is your course site's address."
        return str(detail or f"{self.url} answered {error.code} {error.reason}.{advice}")


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        # A site has no path, so the address of any of its pages will do.
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and parts.netloc.encode("idna"):
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise Failure("Set GDCOURSE_URL to your course site's address, such as https://course.example.org")


def _as_object(answer: bytes) -> dict[str, Any]:
    try:
        found = json.loads(answer)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
