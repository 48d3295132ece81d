import pytest
from django.test import Client

from gdcourse.api.tokens import new_token


@pytest.fixture
def api_for():
    def api_for(enrollment):
        token = new_token(enrollment.user, "tests")
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    return api_for
