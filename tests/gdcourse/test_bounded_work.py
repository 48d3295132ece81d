"""Nothing that a student can repeat adds rows without end."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from classroom.catalog import assignment_in
from classroom.models import Work
from exercises.queue import drain
from exercises.usage import ROW_BYTES
from gdcourse.api.tokens import new_token
from gdcourse.lessons.finishing import finish, undo_finish
from tests.quizzes.taking import Taker, words_in
from tests.samples import RIGHT


def test_the_same_code_sent_without_a_key_fills_the_students_room(client, student, settings):
    def send():
        address = "/api/sections/spring/exercises/batch-gd/submissions"
        reply = client.post(address, {"code": RIGHT}, "application/json", headers={"Authorization": f"Bearer {token}"})
        drain()
        return reply.status_code

    token = new_token(student.user, "Script")
    send()
    settings.MAX_STUDENT_BYTES = student.usage.stored_bytes + 2 * ROW_BYTES
    assert [send() for _ in range(3)] == [201, 201, 413]


def test_a_lesson_is_finished_once_however_often_and_from_however_many_tabs(transactional_db, student):
    def finish_in_a_tab(_):
        finish(student, lesson)
        connection.close()

    lesson = assignment_in(student.section, "lesson", "gradient-descent")
    for _ in range(3):
        undo_finish(student, lesson)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(finish_in_a_tab, range(4)))
        assert Work.objects.count() == 1


def test_a_quiz_with_no_limit_still_has_a_last_attempt(client_for, student, monkeypatch):
    monkeypatch.setattr("quizzes.attempts.MOST_ATTEMPTS", 2)
    taker = Taker(client_for(student), student, assignment_in(student.section, "quiz", "gradient-descent"))
    taker.finish()
    taker.again()
    last = words_in(taker.finish())
    assert taker.again().status_code == 409
    assert "at most 2 attempts" in last
