from django.urls import path

from . import views

urlpatterns = [
    path("healthz", views.can_serve, name="healthz"),
    path("healthz/grading", views.can_grade, name="healthz-grading"),
    path("status/", views.status, name="status"),
]
