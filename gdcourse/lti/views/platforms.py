"""Registering platforms, and what a platform reads while that is done."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from classroom.access import signed_in

from ..forms import CANVAS, PlatformForm
from ..handshake import our_url
from ..http import PlatformError
from ..keys import our_registration, read_keys
from ..messages import COLUMN_SCOPES, ROSTER_SCOPE, SCORE_SCOPE
from ..models import Platform

# Canvas and Moodle both fill this in, and a new section's deadlines start in that zone.
TIME_ZONE_VARIABLE = "$Person.address.timezone"


@login_required
def platforms(request: HttpRequest, platform: int | None = None) -> HttpResponse:
    if not signed_in(request).is_superuser:
        raise PermissionDenied("Only the site's operator may register platforms.")
    edited = None if platform is None else get_object_or_404(Platform, pk=platform)
    if edited and "remove" in request.POST:
        edited.delete()
        messages.success(request, f"Removed {edited}. Its sections, people and work are still here.")
        return redirect("lti-platforms")
    kind = "moodle" if request.GET.get("for") == "moodle" else "canvas"
    initial = {} if edited else {"canvas": CANVAS, "moodle": {"name": "Moodle"}}[kind]
    form = PlatformForm(request.POST or None, instance=edited, initial=initial)
    if form.is_valid():
        _save(request, form)
        return redirect("lti-platforms")
    if edited:
        return render(request, "lti/platform.html", {"form": form})
    return render(
        request,
        "lti/platforms.html",
        {
            "form": form,
            "kind": kind,
            "platforms": Platform.objects.annotate(classes=Count("contexts__section")).order_by("name"),
            "ours": {name: our_url(f"lti-{name}") for name in ("launch", "login", "links", "keys", "canvas")},
            "custom": f"time_zone={TIME_ZONE_VARIABLE}",
            "is_public": settings.SITE_URL.startswith("https://"),
        },
    )


def _save(request: HttpRequest, form: PlatformForm) -> None:
    # Keys read from an earlier keyset URL are no longer trusted.
    form.instance.keys_read_at = None
    platform = form.save()
    try:
        read_keys(platform)
    except PlatformError as error:
        messages.warning(request, f"Saved {platform}, but its keys could not be read. {error}")
    else:
        messages.success(request, f"Saved {platform}, and read its keys.")


def keys(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"keys": our_registration().get_jwks()})


def canvas_configuration(request: HttpRequest) -> HttpResponse:
    choosing = {"message_type": "LtiDeepLinkingRequest", "target_link_uri": our_url("lti-links")}
    choosing_size = {"selection_width": 700, "selection_height": 600}
    placements = [
        {"placement": "course_navigation", "message_type": "LtiResourceLinkRequest", "windowTarget": "_blank"},
        *({"placement": place, **choosing, **choosing_size} for place in ("assignment_selection", "link_selection")),
    ]
    return JsonResponse(
        {
            "title": "gdcourse",
            "description": "Lessons, quizzes and autograded exercises",
            "oidc_initiation_url": our_url("lti-login"),
            "target_link_uri": our_url("lti-launch"),
            "public_jwk_url": our_url("lti-keys"),
            "scopes": [SCORE_SCOPE, COLUMN_SCOPES[0], ROSTER_SCOPE],
            "custom_fields": {"time_zone": TIME_ZONE_VARIABLE},
            "extensions": [
                {
                    "platform": "canvas.instructure.com",
                    "domain": urlsplit(settings.SITE_URL).netloc,
                    "privacy_level": "public",
                    "settings": {"text": "gdcourse", "placements": placements},
                }
            ],
        }
    )
