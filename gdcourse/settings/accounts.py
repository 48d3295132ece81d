"""Who people are and how they sign in."""

ACCOUNT_APPS: list[str] = []
ACCOUNT_MIDDLEWARE: list[str] = []

AUTH_USER_MODEL = "classroom.User"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
