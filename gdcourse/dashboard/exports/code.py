"""Every submission as a file: exercise/student/number-score.py."""

import zipfile
from itertools import groupby
from operator import itemgetter
from typing import IO

from django.utils.text import slugify

from classroom.gradebook import students_of
from classroom.models import Section
from exercises.models import Submission

from ..lookup import plain


def write_code(section: Section, file: IO[bytes]) -> None:
    folders = {each.pk: f"{slugify(plain(str(each)))[:40] or 'student'}-{each.pk}" for each in students_of(section)}
    with zipfile.ZipFile(file, "w") as archive:
        for exercise in section.assignments.filter(kind="exercise"):
            submissions = Submission.objects.filter(work__assignment=exercise).order_by("work__enrollment", "pk")
            rows = submissions.values_list("work__enrollment", "work__score", "code").iterator()
            for student, theirs in groupby(rows, itemgetter(0)):
                if student in folders:
                    for number, (_, score, code) in enumerate(theirs, 1):
                        result = "ungraded" if score is None else f"score-{score * 100:.0f}"
                        archive.writestr(f"{exercise.name}/{folders[student]}/{number:03}-{result}.py", code)
