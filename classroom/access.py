"""Who may see a section. Pages and the API ask here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from .models import Enrollment, Role, User

View = Callable[..., HttpResponseBase]


def enrollment_in(user: User, slug: str, at_least: Role = Role.STUDENT) -> Enrollment:
    """Returns the user's place in the section. To an outsider, a section looks like one that does not exist."""
    found = Enrollment.objects.select_related("section").filter(user=user.pk, section__slug=slug, dropped=False)
    if not found:
        raise Http404("You are not in a section of that name.")
    enrollment = found[0]
    enrollment.user = user
    if enrollment.role < at_least:
        raise PermissionDenied(
            f"Only a section's {'instructors' if at_least == Role.INSTRUCTOR else 'staff'} may do that."
        )
    return enrollment


def signed_in(request: HttpRequest) -> User:
    """The user of a view that is behind `login_required`."""
    assert isinstance(request.user, User)
    return request.user


def enter(request: HttpRequest, enrollment: Enrollment) -> None:
    """Gives the page the section's navigation, and the reader's time zone."""
    request.enrollment = enrollment  # type: ignore[attr-defined]
    timezone.activate(enrollment.user.time_zone or enrollment.section.time_zone)


def in_section(at_least: Role = Role.STUDENT) -> Callable[[View], View]:
    """Turns a URL's `<slug:section>` into the reader's enrollment, which the view gets after the request."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def checked(request: HttpRequest, section: str, **rest: Any) -> HttpResponseBase:
            enrollment = enrollment_in(signed_in(request), section, at_least)
            enter(request, enrollment)
            return view(request, enrollment, **rest)

        return checked

    return decorate


def time_zone_middleware(get_response: View) -> View:
    """Keeps one reader's zone from reaching the thread's next request."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        with timezone.override(None):
            return get_response(request)

    return respond
