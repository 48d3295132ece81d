"""The pages that a student meets now and then. Other tests check those of lessons, quizzes and exercises."""

from classroom.links import acceptance_link, mailed_link
from classroom.models import Section


def test_account_pages_invitations_and_refusals_are_accessible(site, page, sign_in, student, assert_accessible):
    def check(*addresses, status=200):
        for address in addresses:
            assert page.goto(site + address.removeprefix(site)).status == status, address
            assert_accessible()

    student.user.set_password("a long password")
    student.user.save()
    joined, inviting = (
        Section.objects.create(slug=slug, name=slug, course="gradient-descent") for slug in ("autumn", "winter")
    )
    student.user.enrollments.create(section=joined)
    invitation = acceptance_link(student.user.enrollments.create(section=inviting, dropped=True, on_hold=True))
    page.set_viewport_size({"width": 390, "height": 800})

    check("/", "/accounts/password/reset/", mailed_link(student.user))
    check("/courses/gradient-descent/quizzes/gradient-descent/")
    check("/lti/launch/", "/lti/enter/spent/", status=400)
    sign_in(student)
    page.emulate_media(color_scheme="dark")
    check("/", "/sections/", "/accounts/password/", "/accounts/logout/", invitation, f"/join/{inviting.join_code}/")
    check("/sections/spring/gradebook/", status=403)
    check("/nowhere/", status=404)
