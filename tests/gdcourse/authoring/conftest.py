import pytest

from gdcourse.authoring.starting import start_course


@pytest.fixture
def course(tmp_path):
    return start_course(tmp_path / "statistics", None)


@pytest.fixture
def edit(course):
    """Replaces text in one of the course's files or, with no `old`, writes the whole file."""

    def edit(name, old, new):
        file = course / name
        assert old is None or old in file.read_text()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(new if old is None else file.read_text().replace(old, new).encode())

    return edit
