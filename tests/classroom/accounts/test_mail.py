import socket
from smtplib import SMTPRecipientsRefused

import pytest
from django.core import mail
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from classroom.accounts.mail import send_letters
from classroom.models import Letter, User
from tests.classroom.visitors import (
    PASSWORD,
    act,
    add,
    copy_link,
    is_in,
    mailed_link,
    sign_in,
    sign_up,
    teacher_of,
    use,
    visitor,
    who,
)

SAM = "sam@example.org"


@pytest.fixture
def ida(db, settings):
    settings.HAS_MAIL = True
    return teacher_of("ida")


def forgot(email):
    return visitor().post("/accounts/password/reset/", {"email": email})


def test_an_invitation_is_mailed_after_the_request_and_never_shown_to_staff(ida):
    place = add(ida, SAM)
    assert not mail.outbox
    assert copy_link(ida, place) is None
    assert is_in(use(mailed_link(SAM)).client, ida.section)
    assert mail.outbox[0].subject == "You are invited to ida"
    assert User.objects.get(email=SAM).email_verified
    assert not Letter.objects.exists()


def test_a_join_link_makes_an_account_only_for_whoever_reads_the_mail(ida):
    assert who(sign_up(ida.section, SAM).client) is None
    assert not User.objects.filter(email=SAM).exists()
    link = mailed_link(SAM)
    assert visitor().get(link).status_code == 200
    assert use(link.replace("proof=", "proof=x")).status_code == 410
    assert is_in(use(link).client, ida.section)
    assert who(use(link, "a second use").client) is None
    assert sign_in(SAM).status_code == 302


def test_a_rostered_student_may_come_through_the_join_link_instead(ida):
    place = add(ida, SAM)
    sign_up(ida.section, SAM)
    Letter.objects.filter(kind="invitation").delete()
    use(mailed_link(SAM))
    assert list(User.objects.get(email=SAM, email_verified=True).enrollments.all()) == [place]


def test_the_owner_of_a_squatted_address_takes_it_back_by_mail(ida, settings):
    settings.HAS_MAIL = False
    squatter = sign_up(teacher_of("max").section, SAM).client
    settings.HAS_MAIL = True
    add(ida, SAM)
    assert "/accept/" in mailed_link(SAM)
    forgot(SAM)
    assert is_in(use(mailed_link(SAM), "the owner's own").client, ida.section)
    assert who(squatter) is None


def test_a_reset_tells_nothing_of_who_has_an_account_and_is_throttled(ida):
    User.objects.create_user("lee@example.org", name="From a platform")
    for email in (ida.user.email, "lee@example.org", "nobody@example.org"):
        assert f"If {email} has an account" in forgot(email).text
    send_letters()
    assert {each.to[0]: "/link/" in each.body for each in mail.outbox} == {
        ida.user.email: True,
        "lee@example.org": False,
    }
    assert [forgot(ida.user.email).status_code for _ in range(3)] == [200, 200, 429]


def test_a_reset_goes_out_ahead_of_a_classes_invitations_which_are_queued_once(ida):
    roster = "\n".join(f"s{number}@example.org" for number in range(60))
    client = visitor(ida.user)
    client.post("/sections/ida/people/roster/", {"text": roster, "apply": "", "invite": "on"})
    client.post("/sections/ida/people/invite/")
    forgot(ida.user.email)
    assert not mail.outbox
    send_letters()
    send_letters()
    assert (mail.outbox[0].to, len(mail.outbox)) == ([ida.user.email], 61)


def test_letters_wait_out_a_mail_server_that_is_down(ida, settings):
    add(ida, SAM)
    working = settings.EMAIL_BACKEND
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        for _ in range(2):
            send_letters()
            Letter.objects.update(send_after=timezone.now())
    assert "not taking" in visitor(ida.user).get("/sections/ida/people/").text
    settings.EMAIL_BACKEND = working
    assert who(use(mailed_link(SAM), PASSWORD).client) == SAM


def test_somebody_dropped_before_their_invitation_left_gets_none(ida):
    act(ida, add(ida, SAM), "drop")
    send_letters()
    assert not mail.outbox


def test_an_address_that_the_server_refuses_is_logged_and_holds_up_no_other(ida, monkeypatch):
    def send_messages(server, messages):
        if messages[0].to == ["typo@example.org"]:
            raise SMTPRecipientsRefused({"typo@example.org": (550, b"No such mailbox")})
        return deliver(server, messages)

    deliver = EmailBackend.send_messages
    monkeypatch.setattr(EmailBackend, "send_messages", send_messages)
    typo, _ = add(ida, "typo@example.org"), add(ida, SAM)
    assert mailed_link(SAM)
    assert "Check the address" in typo.changes.first().what
    assert not Letter.objects.exists()
