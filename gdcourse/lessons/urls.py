from django.urls import path, re_path

from . import views

PICTURE = r"(?P<name>[\w-]+)/(?P<file>[^/]+\.\w+)$"

urlpatterns = [
    path("courses/<slug:course>/lessons/<slug:name>/", views.public_lesson, name="public-lesson"),
    path("courses/<slug:course>/cells/<slug:name>/", views.cell, name="code-cell"),
    path("sections/<slug:section>/lessons/<slug:name>/", views.lesson, name="lesson"),
    path("sections/<slug:section>/lessons/<slug:name>/finished/", views.finished, name="lesson-finished"),
    re_path(rf"^courses/(?P<course>[\w-]+)/lessons/{PICTURE}", views.public_picture),
    re_path(rf"^sections/(?P<section>[\w-]+)/lessons/{PICTURE}", views.picture),
]
