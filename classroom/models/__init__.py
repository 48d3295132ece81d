from .assignments import Adjustment, Assignment, Change
from .people import Credential, Letter, Tries, User
from .sections import Enrollment, Role, Section
from .work import Work

__all__ = [
    "Adjustment",
    "Assignment",
    "Change",
    "Credential",
    "Enrollment",
    "Letter",
    "Role",
    "Section",
    "Tries",
    "User",
    "Work",
]
