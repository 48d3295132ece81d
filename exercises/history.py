"""Finding submissions, each as its current grading. Pages and the API ask here who may read one."""

from django.db.models import QuerySet

from classroom.models import Enrollment, Role, User
from classroom.refusals import NotFound

from .models import Grading


def own_gradings(enrollment: Enrollment) -> QuerySet[Grading]:
    """Newest first, and without the code and the report, which are large."""
    return (
        Grading.objects.filter(is_current=True, submission__work__enrollment=enrollment)
        .select_related("submission__work")
        .defer("own_report", "own_location", "submission__own_code")
        .order_by("-submission_id")
    )


def grading_for(reader: User, submission_id: int) -> Grading:
    """To all but its author and their section's staff, a submission looks like one that does not exist."""
    current = Grading.objects.filter(is_current=True, submission=submission_id if 0 < submission_id < 2**63 else 0)
    for grading in current.select_related("submission__work__assignment", "submission__work__enrollment"):
        author = grading.submission.work.enrollment
        if author.user_id == reader.pk and not author.dropped:
            return grading
        if reader.enrollments.filter(section=author.section_id, role__gte=Role.ASSISTANT, dropped=False).exists():
            return grading
    raise NotFound("You have no submission with that number.")
