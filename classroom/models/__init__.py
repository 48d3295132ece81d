from .assignments import Adjustment, Assignment
from .people import User
from .sections import Enrollment, Role, Section
from .work import Work

__all__ = ["Adjustment", "Assignment", "Enrollment", "Role", "Section", "User", "Work"]
