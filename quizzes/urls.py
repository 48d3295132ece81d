from django.urls import path

from . import views

urlpatterns = [
    path("sections/<slug:section>/quizzes/<slug:name>/", views.quiz, name="quiz"),
    path("sections/<slug:section>/quizzes/<slug:name>/again/", views.again, name="quiz-again"),
    path("sections/<slug:section>/attempts/<int:work_id>/", views.attempt, name="attempt"),
    path("courses/<slug:course>/quizzes/<slug:name>/", views.public_quiz, name="public-quiz"),
]
