from django.contrib import admin
from django.urls import include, path

from .own_data import own_download

# A request tries these in order, so those that a deadline makes busiest come first.
urlpatterns = [
    path("", include("gdcourse.api.urls")),
    path("", include("exercises.urls")),
    path("", include("gdcourse.dashboard.urls")),
    path("", include("gdcourse.lessons.urls")),
    path("", include("gdcourse.marking.urls")),
    path("", include("gdcourse.similar.urls")),
    path("", include("gdcourse.inbox.urls")),
    path("", include("gdcourse.lti.urls")),
    path("", include("gdcourse.hosting.urls")),
    path("", include("quizzes.urls")),
    path("", include("classroom.urls")),
    path("accounts/profile/data/", own_download, name="own-data"),
    path("admin/", admin.site.urls),
]
