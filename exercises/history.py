"""Finding submissions, each as its current grading. Pages and the API ask here who may read one."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from classroom.models import Enrollment, Role, User

from .models import Grading


def own_gradings(enrollment: Enrollment) -> QuerySet[Grading]:
    """Newest first, and without the code and the report, which are large."""
    return (
        Grading.objects.filter(is_current=True, submission__work__enrollment=enrollment)
        .select_related("submission__work")
        .defer("report", "submission__code")
        .order_by("-submission_id")
    )


def grading_for(reader: User, submission_id: int) -> Grading:
    """To all but its author and their section's staff, a submission looks like one that does not exist."""
    entitled = Enrollment.objects.filter(
        Q(pk=OuterRef("submission__work__enrollment")) | Q(role__gte=Role.ASSISTANT),
        user=reader,
        section=OuterRef("submission__work__assignment__section"),
        dropped=False,
    )
    found = Grading.objects.filter(Exists(entitled), is_current=True, submission__work__id=submission_id)
    for grading in found.select_related("submission__work__assignment") if submission_id < 2**63 else ():
        return grading
    raise Http404("You have no submission with that number.")
