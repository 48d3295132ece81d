import pytest

CELL = "/courses/gradient-descent/cells/batch-descent/"

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(student, client_for):
    return lambda code: client_for(student).post(CELL, {"code": code})


def test_a_signed_out_reader_sees_what_the_cell_really_prints(write_course, client):
    write_course("# Light\n\n::cell hello\n")
    while (output := client.get("/courses/optics/cells/hello/")).status_code == 202:
        pass
    assert ">42\n</pre>" in output.text
    assert ">42\n</pre>" in client.get("/courses/optics/lessons/light/").text


def test_a_signed_out_reader_cannot_run_code(client):
    response = client.post(CELL, {"code": "print(1)"})
    assert response.status_code == 403
    assert "Sign in" in response.json()["detail"]


def test_a_students_run_is_theirs_alone(run, client):
    assert ">mine\n</pre>" in run("print('mine')").text
    assert "mine" not in client.get(CELL).text


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("", 200, "printed nothing"),
        ("print('<b>')", 200, "&lt;b&gt;"),
        ("x = 1\nraise ValueError('<b>')", 200, 'data-line="2"'),
        ("print(np.pi)", 200, "never imported"),
        ("print(", 200, 'data-line="1"'),
        ("print('x' * 10**6)", 200, "printed too much"),
        ("bytearray(2**31)", 200, "out of memory"),
        ("open('/etc/passwd')", 200, "Error"),
        ("print(1)\0", 400, "not text"),
        pytest.param("#" * 70_000, 400, "64 KB", id="too long"),
    ],
)
def test_bad_code_gets_an_explanation(run, code, status, said):
    response = run(code)
    assert response.status_code == status
    assert said in response.text
    assert "<b>" not in response.text
