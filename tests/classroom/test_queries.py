from datetime import timedelta

from django.utils import timezone

from classroom.models import Work
from classroom.queries import compiled_once


def test_a_compiled_query_answers_each_call_as_django_would(enroll, batch_gd):
    def build(name, since):
        found = Work.objects.filter(created_at__gt=since, enrollment__user__name=name, uses_attempt=True)
        return found.select_related("enrollment__user").order_by("pk")

    def facts(rows):
        return [(work.pk, work.created_at, work.enrollment.user.name) for work in rows]

    now, names = timezone.now(), ["Ann", "O'Neil %s"]
    for student in [enroll(name=name) for name in names]:
        for days in (1, 3):
            Work.objects.create(enrollment=student, assignment=batch_gd, created_at=now - timedelta(days=days))
    rows = compiled_once(build)
    for name in names:
        for days, count in [(1, 0), (2, 1), (4, 2)]:
            since = now - timedelta(days=days)
            assert facts(rows(name, since)) == facts(build(name, since))
            assert len(rows(name, since)) == count
