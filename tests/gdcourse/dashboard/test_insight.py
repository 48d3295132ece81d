from classroom.catalog import assignment_in
from exercises.queue import drain
from exercises.submitting import submit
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
    assert [example.code for _, example, _ in page.context["mistakes"]] == [HALF_GRADIENT, UNPARSABLE]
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

    assert [(bar.label, bar.percent, bar.students) for bar in first.bars] == [
        ("Right", 75, students[1:]),
        (belief, 25, students[:1]),
    ]
