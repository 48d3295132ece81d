"""Who may use each of the site's addresses. A new URL needs a line here, or test_every_url.py fails."""

from dataclasses import dataclass, field

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.gdcourse.school import EVERYBODY, MEMBERS, SIGNED_IN, STAFF, typed

NOBODY = set()
INSTRUCTOR, OPERATOR = {"instructor"}, {"operator"}
AUTHOR_AND_STAFF = {"student", *STAFF}


@dataclass
class Rule:
    """`address` and `form` take their {ids} from a school's section. A rule with a form is for a POST."""

    address: str
    allowed: set[str]
    form: dict | None = None
    # What those who are allowed get.
    statuses: tuple[int, ...] = (200,)
    # Whether it writes for them, which shows that others were not refused for a bad form. None: for some of them.
    saves: bool | None = False
    # Private words that it shows to whoever holds the address.
    tells: set[str] = field(default_factory=set)

    def __str__(self):
        return f"{'GET' if self.form is None else 'POST'} {self.address}"

    def send(self, school, who, ids=None, changes=None, **options):
        """In `changes`, None leaves a field out."""
        ids = school.ours | (ids or {})

        def filled(value):
            if isinstance(value, bytes):
                return SimpleUploadedFile("upload.py", value)
            if isinstance(value, list):
                return [filled(each) for each in value]
            return value.format(**ids) if isinstance(value, str) else value

        form = self.form and {name: filled(value) for name, value in self.form.items()} | (changes or {})
        form = form and {name: value for name, value in form.items() if value is not None}
        return school.visit(who, self.address.format(**ids), form, as_json=self.takes_json, **options)

    @property
    def takes_json(self):
        return self.address.startswith("/api/") and bool(self.form) and "file" not in self.form


def get(address, allowed, *statuses, **rest):
    return Rule(address, allowed, None, statuses or (200,), **rest)


def post(address, allowed, form, *statuses, saves=True, **rest):
    return Rule(address, allowed, form, statuses or (302,), saves, **rest)


def page(address, allowed, form, *statuses, **rest):
    """A form that is shown and sent at one address, by the same people."""
    return [get(address, allowed, tells=rest.get("tells", set())), post(address, allowed, form, *statuses, **rest)]


S = "/sections/{section}"
API = "/api/sections/{section}"
COURSE = "/courses/gradient-descent"
EXERCISE = f"{S}/exercises/batch-gd"
ACCOUNT = "/admin/classroom/user/{account}"

PASSWORD = "a new long password"
NEWCOMER = {"name": typed("New"), "email": "new@example.org", "password": PASSWORD, "time_zone": "UTC"}
ROSTER = f"Name\tEmail\tGroup\n{typed('New')}\tnew@example.org\t{typed('Lab')}"
WHY = {"reason": "Because"}
ALLOWANCE = {"extended_to": "{later}", "extra_attempts": 2} | WHY
TIMES = {"opens_at": "2001-01-01 09:00", "due_at": "{later}", "closes_at": "{later}", "grace_minutes": 5}
RULES_FORM = TIMES | {"points": 5, "optional": "False", "policy": "best", "penalty_percent": 9, "attempt_limit": 3}
ANSWER = {"attempt": 1, "position": 1, "seen": "{seen}", "response": "{response}"}
URLS = dict.fromkeys(["keys_url", "token_url", "auth_url"], "https://other.invalid/")
PLATFORM = {"name": "Other", "issuer": "other", "client_id": "2", "deployments": "1"} | URLS
PERSON = {"name": "New", "email": "new@example.org", "is_active": "on"}

PUBLIC = [
    get("/", EVERYBODY, 200, 302),
    get("/healthz", EVERYBODY),
    get("/healthz/grading", EVERYBODY),
    get(f"{COURSE}/lessons/stochastic-descent/", EVERYBODY),
    get(f"{COURSE}/lessons/stochastic-descent/picture.svg", EVERYBODY),
    *page(f"{COURSE}/quizzes/gradient-descent/", EVERYBODY, ANSWER, 409, saves=False),
    get(f"{COURSE}/cells/batch-descent/", EVERYBODY, 200, 202),
    post(f"{COURSE}/cells/batch-descent/", SIGNED_IN, {"code": f"print({typed('Run')!r})"}, 200, saves=False),
]
ACCOUNTS = [
    get("/accounts/login/", EVERYBODY, 200, 302),
    post("/accounts/login/", EVERYBODY, {"login": "a@example.org", "password": "wrong"}, 200, 302, saves=None),
    get("/accounts/logout/", SIGNED_IN),
    post("/accounts/logout/", SIGNED_IN, {"next": ""}),
    get("/accounts/password/", SIGNED_IN, 200, 302),
    post(
        "/accounts/password/",
        SIGNED_IN,
        {"oldpassword": "old password", "password1": PASSWORD, "password2": PASSWORD},
    ),
    get("/accounts/password/set/", SIGNED_IN, 200, 302),
    post("/accounts/password/set/", SIGNED_IN, {"password1": PASSWORD, "password2": PASSWORD}, saves=None),
    *page("/accounts/password/reset/", EVERYBODY, {"email": "student@ours.example.org"}, 200, saves=False),
    # This site has no provider.
    *page("/accounts/oidc/sso/login/", NOBODY, {"next": "/"}),
    get("/accounts/oidc/sso/login/callback/?code=1&state=1", NOBODY),
    *page("/accounts/profile/", SIGNED_IN, {"name": "New", "time_zone": "UTC"}),
    get("/accounts/profile/data/", SIGNED_IN),
    *page("/accounts/tokens/", SIGNED_IN, {"name": typed("New")}, 200),
    post("/accounts/tokens/{token}/revoke/", {"student"}, {}),
    # It was printed before the site had an operator.
    *page("/setup/{setup}/", NOBODY, NEWCOMER),
    *page("/link/{link}/", EVERYBODY, NEWCOMER),
    *page("/accept/{invitation}/", {"invited"}, {}, tells={"oursTitle"}),
    get("/join/{join}/", EVERYBODY, 200, 302, tells={"oursTitle", "oursJoinCode"}),
    post("/join/{join}/", EVERYBODY - {"dropped", "invited"}, NEWCOMER, saves=None),
    get("/sections/", SIGNED_IN),
    post(
        "/sections/",
        {"instructor", "outsider", "operator"},
        {"name": "New", "course": "gradient-descent", "time_zone": "UTC"},
    ),
]
LEARNING = [
    get(f"{S}/", MEMBERS),
    get(f"{S}/lessons/stochastic-descent/", MEMBERS),
    get(f"{S}/lessons/stochastic-descent/picture.svg", MEMBERS),
    post(f"{S}/lessons/stochastic-descent/finished/", MEMBERS, {}),
    get(f"{S}/quizzes/gradient-descent/", MEMBERS),
    # The form is the student's. Everybody else has other numbers, and nothing to try again.
    *page(f"{S}/quizzes/stochastic-descent/", MEMBERS, ANSWER, 200, 409, saves=None),
    post(f"{S}/quizzes/gradient-descent/again/", MEMBERS, {"attempt": 1}, 302, 409, saves=None),
    get(f"{S}/attempts/{{practice}}/", AUTHOR_AND_STAFF),
    get(f"{S}/attempts/{{held}}/", AUTHOR_AND_STAFF),
    *page(f"{EXERCISE}/", MEMBERS, {"code": "x = 1", "key": "1", "owner": ""}),
    get(f"{EXERCISE}/history/?before=999999&owner=", MEMBERS),
    *page(f"{EXERCISE}/draft/", MEMBERS, {"code": "x", "tab": "tab", "base": 1, "revision": 2}, 200),
    post(f"{EXERCISE}/run/", MEMBERS, {"code": f"raise ValueError({typed('Run')!r})"}, 200, saves=False),
    post(f"{EXERCISE}/upload/", MEMBERS, {"file": b"x = 1"}, 200, saves=False),
    get(f"{EXERCISE}/starter.py", MEMBERS),
    get(f"{EXERCISE}/starter.ipynb", MEMBERS),
    get(f"{S}/submissions/{{submission}}/", AUTHOR_AND_STAFF),
    get(f"{S}/submissions/{{crash}}/", AUTHOR_AND_STAFF),
    get(f"{S}/submissions/{{dropped_submission}}/", STAFF),
    get(f"{S}/submissions/{{submission}}/report/", AUTHOR_AND_STAFF),
]
# Assistants see work, comment, override and extend, but change no settings.
TEACHING = [
    get(f"{S}/gradebook/?q=&group=&show=&sort=total&page=1", STAFF),
    get(f"{S}/gradebook/{{student}}/", STAFF),
    get(f"{S}/gradebook/{{student}}/{{quiz}}/", STAFF),
    get(f"{S}/gradebook/{{student}}/{{exercise}}/?work={{crash}}", STAFF),
    *page(f"{S}/gradebook/{{student}}/{{exercise}}/", STAFF, ALLOWANCE | {"override_points": 7, "comment": "Good"}),
    get(f"{S}/export/", STAFF),
    *(get(f"{S}/export/{format}/", STAFF) for format in ("csv", "xlsx", "canvas", "moodle", "zip")),
    get(f"{S}/insight/", STAFF),
    get(f"{S}/insight/{{exercise}}/", STAFF),
    get(f"{S}/insight/{{quiz}}/", STAFF),
    get(f"{S}/rules/", STAFF),
    *page(f"{S}/rules/edit/?activity={{exercise}}", INSTRUCTOR, RULES_FORM | WHY),
    *page(f"{S}/adjustments/{{exercise}}/", STAFF, ALLOWANCE | {"student": "{student}"}),
    get(f"{S}/regrade/", STAFF),
    get(f"{S}/regrade/{{exercise}}/", STAFF),
    post(f"{S}/regrade/{{exercise}}/change/", INSTRUCTOR, {"action": "apply", "regrade": "{regrade}"} | WHY),
    get(f"{S}/log/?activity={{exercise}}&page=1", STAFF),
    get(f"{S}/log/{{student}}/", STAFF),
    get(f"{S}/people/?q=&show=&page=1", STAFF),
    post(f"{S}/people/", INSTRUCTOR, {"email": "new@example.org", "name": "New", "role": 3}),
    *page(f"{S}/people/{{student}}/", INSTRUCTOR, {"action": "save", "role": 2, "student_id": "1", "group": "A"}),
    post(f"{S}/people/{{student}}/", INSTRUCTOR, {"action": "drop"}),
    post(f"{S}/people/{{student}}/", INSTRUCTOR, {"action": "link"}, 200),
    post(f"{S}/people/invite/", INSTRUCTOR, {}, 200),
    *page(f"{S}/people/roster/", INSTRUCTOR, {"text": ROSTER, "carried": "", "domain": ""}, 200, saves=False),
    post(f"{S}/people/roster/", INSTRUCTOR, {"file": ROSTER.encode(), "apply": "1"}),
    *page(f"{S}/settings/", INSTRUCTOR, {"name": "New", "time_zone": "UTC", "join_domain": "example.org"} | WHY),
    post(f"{S}/settings/join-link/", INSTRUCTOR, {}),
    post(f"{S}/settings/archive/", INSTRUCTOR, {}),
    *page(f"{S}/settings/copy/", INSTRUCTOR, {"name": "Next term", "starts": "2040-09-01"}),
    *page(f"{S}/lti/?page=1", INSTRUCTOR, {"context": "{context}", "disconnect": "1"}),
    *page("/status/", {*STAFF, "outsider", "operator"}, {}),
]
LTI = [
    get("/lti/keys.json", EVERYBODY),
    get("/lti/canvas.json", EVERYBODY),
    get("/lti/login/?iss=campus&login_hint=1&client_id=1&lti_message_hint=1", EVERYBODY, 302),
    post("/lti/login/", EVERYBODY, {"iss": "campus", "login_hint": "1", "lti_message_hint": "1"}, saves=False),
    # These take only what a platform has signed: no account is enough.
    *page("/lti/launch/", NOBODY, {"state": "1", "id_token": "1", "error": ""}),
    *page("/lti/links/", NOBODY, {"ticket": "{ticket}"}),
    *page("/lti/enter/{ticket}/", NOBODY, {"account": "link"}),
    *page("/lti/platforms/?for=moodle", OPERATOR, PLATFORM),
    *page("/lti/platforms/{platform}/", OPERATOR, {"remove": "1"}),
]
THE_API = [
    get("/api/docs", EVERYBODY),
    get("/api/openapi.json", EVERYBODY),
    get("/api/", NOBODY),
    get("/api/anything-else", NOBODY),
    get("/api/sections?limit=10&offset=0", SIGNED_IN),
    get(API, MEMBERS),
    get(f"{API}/activities", MEMBERS),
    get(f"{API}/exercises/batch-gd", MEMBERS),
    *page(f"{API}/exercises/batch-gd/submissions", MEMBERS, {"code": "x = 1"}, 201),
    get(f"{API}/submissions", MEMBERS),
    get("/api/submissions/{submission}", AUTHOR_AND_STAFF),
    get("/api/submissions/{dropped_submission}", STAFF),
    get(f"{API}/gradebook", STAFF),
    get(f"{API}/roster", STAFF),
    post(f"{API}/roster?dry_run=false&domain=", INSTRUCTOR, {"file": ROSTER.encode()}, 200),
    *page(f"{API}/extensions", STAFF, ALLOWANCE | {"name": "batch-gd", "students": ["{student}"]}, 200),
]
ADMIN = [
    get("/admin/", OPERATOR),
    get("/admin/classroom/", OPERATOR),
    get("/admin/jsi18n/", OPERATOR),
    get("/admin/password_change/done/", OPERATOR),
    # The site's own pages sign people in and change passwords.
    *page("/admin/login/", NOBODY, {"username": "student@ours.example.org", "password": "old password"}),
    get("/admin/password_change/", OPERATOR, 302),
    post("/admin/logout/", OPERATOR, {}, 200, 302),
    get("/admin/autocomplete/?app_label=classroom&model_name=enrollment&field_name=section", NOBODY),
    get("/admin/r/{accounts}/{account}/", NOBODY),
    get("/admin/classroom/section/", NOBODY),
    get("/admin/classroom/user/?q=&p=1&o=1&can_teach__exact=0", OPERATOR),
    *page("/admin/classroom/user/add/", OPERATOR, PERSON),
    get(f"{ACCOUNT}/", OPERATOR, 302),
    get(f"{ACCOUNT}/history/", OPERATOR),
    *page(f"{ACCOUNT}/change/", OPERATOR, PERSON),
    *page(f"{ACCOUNT}/delete/", OPERATOR, {}),
    post(f"{ACCOUNT}/link/", OPERATOR, {}),
    # All that the site holds about the student, for when they ask for it.
    post(
        f"{ACCOUNT}/export/",
        OPERATOR,
        {},
        200,
        tells={f"ours{word}" for word in ("Reason", "Group", "Code", "Output", "Error", "Comment", "Draft", "Token")},
    ),
]
RULES = [*PUBLIC, *ACCOUNTS, *LEARNING, *TEACHING, *LTI, *THE_API, *ADMIN]
