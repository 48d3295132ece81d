import pytest

from classroom.courses import load_course


@pytest.fixture
def write_course(tmp_path, settings):
    """Writes the course `optics`, whose lesson `light` is `text`, and adds it to the site."""

    def write_course(text, *, public=True, **files):
        folder = tmp_path / "optics"
        about = f'title = "Optics"\npublic = {str(public).lower()}\n'
        others = {"lessons/lenses.md": "# Lenses\n\n## Thin lenses\n", "cells/hello.py": "print(6 * 7)\n"}
        for name, content in ({"course.toml": about, "lessons/light.md": text} | others | files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        settings.COURSE_FOLDERS = [*settings.COURSE_FOLDERS, folder]
        return load_course(folder)

    return write_course
