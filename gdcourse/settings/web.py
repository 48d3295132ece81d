"""How requests are served."""

from importlib.util import find_spec
from pathlib import Path

from csp.constants import NONCE, NONE, SELF

from .accounts import ACCOUNT_APPS, ACCOUNT_MIDDLEWARE
from .services import SITE_URL, site

package = Path(__file__).parent.parent

INSTALLED_APPS = [
    "gdcourse.dashboard",
    "gdcourse.lessons",
    "gdcourse.marking",
    "gdcourse.similar",
    "gdcourse.inbox",
    "gdcourse.lti",
    "gdcourse.api",
    "gdcourse.hosting",
    "exercises",
    "quizzes",
    "classroom",
    *ACCOUNT_APPS,
    "django_ace",
    "ninja",  # Installed, its docs page comes from here and not from a CDN.
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "gdcourse.shared_computers.no_store_middleware",
    "gdcourse.refusals.RefusalMiddleware",
    "classroom.repeated_forms.repeated_form_middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "classroom.access.time_zone_middleware",
    *ACCOUNT_MIDDLEWARE,
]
ROOT_URLCONF = "gdcourse.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [package / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "gdcourse.hosting.health.banner",
                "gdcourse.shared_computers.storage_key",
            ]
        },
    }
]

TIME_ZONE = "UTC"
USE_I18N = False

# Static files are served straight from the packages, so installing needs no build step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# The mathematics font is 1.5 MB, and an old copy does no harm.
WHITENOISE_IMMUTABLE_FILE_TEST = "^/static/fonts/"
ziamath = find_spec("ziamath")
assert ziamath and ziamath.origin
STATICFILES_DIRS = [package / "static", ("fonts", Path(ziamath.origin).parent / "fonts")]

# A 5 MB notebook or pasted roster, with room for its encoding.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000

ALLOWED_HOSTS = [f"[{site.hostname}]" if ":" in str(site.hostname) else site.hostname, "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if site.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
