from django.urls import path

from .views import home

urlpatterns = [path("", home.home, name="home"), path("sections/<slug:section>/", home.section, name="section")]
