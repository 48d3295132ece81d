from datetime import timedelta

import pytest
from django.utils import timezone

from classroom.models import Work


@pytest.mark.parametrize(("format", "while_open"), [("canvas", False), ("moodle", False), ("csv", True)])
def test_a_platform_gets_no_marks_of_a_test_until_it_has_closed(staff, student, batch_gd, format, while_open):
    now = timezone.now()
    Work.objects.create(enrollment=student, assignment=batch_gd, score=0.625, created_at=now - timedelta(days=2))

    def has_mark(closes_in_days):
        batch_gd.is_test, batch_gd.due_at = True, now + timedelta(days=closes_in_days)
        batch_gd.save()
        return b"6.25" in staff.get(f"/sections/spring/export/{format}/").getvalue()

    assert (has_mark(1), has_mark(-1)) == (while_open, True)
