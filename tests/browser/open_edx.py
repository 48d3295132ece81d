"""Open edX's LTI platform, lti-consumer-xblock, as a site of its own: `python open_edx.py FOLDER TOOL_URL`.

Every LTI message and service here is that package's. This file stands in for the rest of Open edX: one course with
three people, and a page that frames the tool. The package is AGPL, so it stays in this process.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import django
from django.conf import settings
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import include, path
from django.utils.html import format_html

folder, tool = Path(sys.argv[1]), sys.argv[2]
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
base = f"http://127.0.0.1:{server.server_port}"
settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "rest_framework", "lti_consumer"],
    MIDDLEWARE=["edx_django_utils.cache.middleware.RequestCacheMiddleware", f"{__name__}.may_be_down"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "open-edx.sqlite3"}},
    MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "lti_consumer"]),
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    LOGGING={"version": 1, "root": {"handlers": ["h"]}, "handlers": {"h": {"class": "logging.StreamHandler"}}},
    LMS_ROOT_URL=base,
    PLATFORM_NAME="Open edX",
    USAGE_ID_PATTERN=r"(?P<usage_id>block-v1:[^/]+)",
)
django.setup()

from lti_consumer import api, data, models  # noqa: E402
from lti_consumer.plugin import compat, views  # noqa: E402

COURSE = "course-v1:School+Descent+Spring"
BLOCK = "block-v1:School+Descent+Spring+type@lti_consumer+block@one"
PEOPLE = {"ida": "instructor", "ada": "student", "bo": "student"}


def record_grade(student, score, maximum, _comment):
    with (folder / "gradebook").open("a") as gradebook:
        print(student, score * maximum, file=gradebook)


block = SimpleNamespace(
    weight=100,
    display_name="Exercise",
    has_score=True,
    scope_ids=SimpleNamespace(usage_id=BLOCK),
    is_past_due=lambda: False,
    max_score=lambda: 100,
    set_user_module_score=record_grade,
)
compat.load_enough_xblock = compat.load_block_as_user = lambda _location: block
compat.get_user_from_external_user_id = str
compat.user_has_studio_write_access = lambda *_: True
compat.get_course_members = lambda _course: {
    name: {"id": name, "external_id": name, "roles": [role], "name": name.title()} for name, role in PEOPLE.items()
}
views.LtiNrpsContextMembershipViewSet.attach_external_user_ids = lambda *_: None

call_command("migrate", run_syncdb=True, verbosity=0)
models.CourseAllowPIISharingInLTIFlag.objects.create(course_id=COURSE, enabled=True)
configuration = models.LtiConfiguration(
    version="lti_1p3",
    config_store="CONFIG_ON_DB",
    location=BLOCK,
    lti_1p3_passport=models.Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{tool}/lti/keys.json"),
    lti_1p3_oidc_url=f"{tool}/lti/login/",
    lti_1p3_launch_url=f"{tool}/lti/launch/",
    lti_advantage_deep_linking_enabled=True,
    lti_advantage_deep_linking_launch_url=f"{tool}/lti/links/",
    lti_advantage_enable_nrps=True,
)
configuration.save()


def may_be_down(get_response):
    def respond(request):
        request.user = None
        return HttpResponse(status=503) if (folder / "down").exists() else get_response(request)

    return respond


def launch_data(name):
    who = {"user_id": name, "user_role": PEOPLE[name], "name": name.title(), "email": f"{name}@school.example.org"}
    where = {"resource_link_id": BLOCK, "context_id": COURSE, "context_title": "Descent at School"}
    return data.Lti1p3LaunchData(config_id=configuration.config_id, **who, **where)


def unit(request, name):
    if "choose" in request.GET:
        url = api.get_lti_1p3_launch_start_url(launch_data(name), deep_link_launch=True)
    else:
        url = api.get_lti_1p3_content_url(launch_data(name))
    return HttpResponse(format_html('<iframe src="{}" style="width: 100%; height: 600px"></iframe>', url))


urlpatterns = [path("unit/<name>", unit), path("api/", include("lti_consumer.plugin.urls"))]

print(json.dumps({"issuer": base, **api.get_lti_1p3_launch_info(launch_data("ida"))}), flush=True)
server.set_app(get_wsgi_application())
server.serve_forever()
