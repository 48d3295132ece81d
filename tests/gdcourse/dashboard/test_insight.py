from classroom.catalog import assignment_in
from classroom.models import Adjustment, Work
from exercises.models import Grading, Submission
from exercises.queue import drain
from exercises.submitting import submit
from gdcourse.dashboard.insight.exercises import exercise_insights
from graders.locating import KIND_TITLES
from quizzes.attempts import answer, current_attempt, next_attempt
from tests.samples import HALF_GRADIENT, RIGHT, UNPARSABLE

CLIMBS = RIGHT.replace("theta - eta", "theta + eta")


def test_staff_see_todays_mistakes_who_is_stuck_and_the_attempts_to_a_pass(staff, enroll, instructor, batch_gd):
    work = {
        enroll(name="At once"): [UNPARSABLE, RIGHT, HALF_GRADIENT],
        enroll(name="Third time"): [CLIMBS, HALF_GRADIENT, HALF_GRADIENT, RIGHT],
        enroll(name="<Stuck>"): [HALF_GRADIENT] * 5,
        enroll(name="Moved on"): [CLIMBS, HALF_GRADIENT],
        enroll(name="Typo"): [UNPARSABLE],
        enroll(dropped=True): [CLIMBS],
        instructor: [CLIMBS],
    }
    for student, codes in work.items():
        for code in codes:
            submit(student, batch_gd, code)
    drain()

    page = staff.get(f"/sections/spring/insight/{batch_gd.pk}/")

    insight = page.context["insight"]
    assert [(bar.id, list(map(str, bar.students)), bar.percent) for bar in insight.mistakes] == [
        ("half-gradient", ["<Stuck>", "Moved on"], 67),
        ("", ["Typo"], 33),
    ]
    assert [example.submission.code for _, example, _ in page.context["mistakes"]] == [HALF_GRADIENT, UNPARSABLE]
    assert [(str(student), tries) for student, tries in insight.stuck] == [("<Stuck>", 5)]
    assert [list(map(str, bar.students)) for bar in insight.attempts[:3]] == [["At once"], [], ["Third time"]]
    overview = staff.get("/sections/spring/insight/").text
    assert insight.mistakes[0].label != "half-gradient"
    assert "2 of 5 passed" in overview and "<Stuck>" not in overview + page.text


def test_staff_see_the_share_that_chose_each_misconception_at_first(staff, enroll, instructor, section):
    quiz = assignment_in(section, "quiz", "gradient-descent")
    options = current_attempt(instructor, quiz).questions[0].options
    belief = next(each.misconception for each in options if not each.right)

    def take(student, attempt, misconception):
        for position, asked in enumerate(attempt.questions):
            wanted = "" if position else misconception
            choice = next(place for place, each in enumerate(asked.options) if each.misconception == wanted)
            answer(student, quiz, attempt, position, [str(choice)])

    students = [enroll() for _ in range(4)]
    for student, misconception in zip([*students, instructor], [belief, "", "", "", belief], strict=True):
        take(student, current_attempt(student, quiz), misconception)
    take(students[0], next_attempt(students[0], quiz, current_attempt(students[0], quiz)), "")

    first = staff.get(f"/sections/spring/insight/{quiz.pk}/").context["questions"][0]

    assert [(bar.label, bar.percent, [each.pk for each in bar.students]) for bar in first.bars] == [
        ("Right", 75, [each.pk for each in students[1:]]),
        (belief, 25, [students[0].pk]),
    ]


def graded(student, assignment, score, **grading):
    work = Work.objects.create(enrollment=student, assignment=assignment, score=score)
    submission = Submission.objects.create(work=work, code="pass", seed=0)
    Grading.objects.create(
        submission=submission, status="graded", outcome="passed" if score == 1 else "failed", **grading
    )


def test_insight_agrees_with_the_gradebook_on_who_has_passed_and_who_is_settled(enroll, batch_gd):
    batch_gd.policy = "latest"
    replaced, excused, overridden = students = [enroll() for _ in range(3)]
    for student, scores in zip(students, [[1, 0.5], [0] * 5, [0] * 5], strict=True):
        for score in scores:
            graded(student, batch_gd, score)
    Adjustment.objects.create(enrollment=excused, assignment=batch_gd, excused=True)
    Adjustment.objects.create(enrollment=overridden, assignment=batch_gd, override_points=9)

    [insight] = exercise_insights(students, [batch_gd])

    assert (insight.passes, insight.stuck, list(insight.failing.values())) == ([], [], [replaced, overridden])


def test_unnamed_faults_are_grouped_by_the_kind_of_their_fix(enroll, batch_gd):
    kind = next(iter(KIND_TITLES))
    students = [enroll() for _ in range(3)]
    for student, fix_kind in zip(students, [kind, "", kind], strict=True):
        graded(student, batch_gd, 0, fix_kind=fix_kind)

    [insight] = exercise_insights(students, [batch_gd])

    assert [(bar.fix_kind, bar.students) for bar in insight.mistakes] == [(kind, students[::2]), ("", students[1:2])]
    assert insight.mistakes[0].label == KIND_TITLES[kind]


def test_an_exercise_with_parts_is_counted_by_part(enroll, batch_gd):
    students = [enroll() for _ in range(4)]
    for student, scores in zip(students, [(1, 1), (1, 0), (0.5, 0), ()], strict=True):
        parts = [{"name": name, "score": score} for name, score in zip(["loss", "descent"], scores, strict=False)]
        graded(student, batch_gd, sum(scores) / 2, parts=parts or None)

    bars = exercise_insights(students, [batch_gd])[0].parts

    assert [(bar.label, bar.students, bar.percent) for bar in bars] == [
        ("loss", students[2:], 50),
        ("descent", students[1:], 75),
    ]
