import pytest


@pytest.fixture
def staff(client_for, instructor):
    return client_for(instructor)
