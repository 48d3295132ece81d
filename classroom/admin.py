"""The operator's pages: accounts, and nothing of any section's work."""

from importlib import import_module
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import Group
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from .accounts import personal_data
from .links import sign_in_link
from .models import Letter, User


def _sign_in_as_everybody_does(request: HttpRequest, extra_context: Any = None) -> HttpResponse:
    """The admin's own form has no throttle, and knows nothing of single sign-on."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied("Only the site's operator may do that.")
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


def _change_password_as_everybody_does(request: HttpRequest, extra_context: Any = None) -> HttpResponse:
    return redirect("account_change_password")


admin.site.login = _sign_in_as_everybody_does  # type: ignore[method-assign]
admin.site.password_change = _change_password_as_everybody_does  # type: ignore[method-assign, assignment]
admin.site.site_header = admin.site.site_title = "gdcourse"
admin.site.index_title = "Accounts on this site"
admin.site.enable_nav_sidebar = False
# These register pages of their own as they are imported, which must happen before the pages can be removed.
for app in ("allauth.account", "allauth.socialaccount", "django.contrib.auth"):
    import_module(f"{app}.admin")
admin.site.unregister([Group, EmailAddress, SocialAccount, SocialApp, SocialToken])


class AccountForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email", "can_teach", "is_superuser", "is_active"]
        labels = {"is_superuser": "Operator"}
        help_texts = {
            "can_teach": "This makes an instructor. If the address is not confirmed, first check who has the account.",
            "is_superuser": "Manages every account, here.",
            "is_active": "Switch this off to shut somebody out and keep their work.",
        }

    def clean_email(self) -> str | None:
        email = (self.cleaned_data["email"] or "").lower() or None
        if not email and not (self.instance.pk and self.instance.is_guest):
            raise forms.ValidationError("They sign in with this, so it cannot be empty.")
        return email


class SingleSignOn(admin.TabularInline):
    """Deleting the tie lets the address's next sign-in make a new one."""

    model = SocialAccount
    verbose_name_plural = "single sign-on"
    fields = ["date_joined", "last_login"]
    readonly_fields = ["date_joined", "last_login"]
    max_num = 0


@admin.register(User)
class AccountAdmin(admin.ModelAdmin):
    form = AccountForm
    list_display = ["__str__", "email", "email_verified", "can_teach", "operator", "is_active", "last_login"]
    list_filter = ["can_teach", "is_active"]
    search_fields = ["name", "email", "enrollments__student_id", "enrollments__login"]
    ordering = ["name", "pk"]
    actions = None

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"can_teach": True}

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Operators cannot demote themselves, so one always remains.
        own = ["is_superuser", "is_active"] if obj == request.user else []
        return [*own, "email_verified", "last_login", "sections"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: User | None = None) -> list[Any]:
        return [SingleSignOn] if obj and SocialAccount.objects.filter(user=obj).exists() else []

    @admin.display(boolean=True, ordering="is_superuser")
    def operator(self, user: User) -> bool:
        return user.is_superuser

    def sections(self, user: User) -> str:
        places = user.enrollments.filter(dropped=False).select_related("section")
        return ", ".join(f"{each.section} ({each.get_role_display().lower()})" for each in places) or "None"

    def save_model(self, request: HttpRequest, user: User, form: Any, change: bool) -> None:
        if not change:
            user.set_unusable_password()
            user.email_verified = True
        user.save()
        if not change and settings.HAS_MAIL:
            Letter.objects.create(kind=Letter.Kind.INVITATION, email=user.email or "")
            messages.info(request, f"An invitation is on its way to {user.email}.")
        elif not change:
            _show_link(request, user)

    def get_urls(self) -> list[URLPattern]:
        pages = {"link": self.link, "export": self.export}
        own = [
            path(f"<int:pk>/{name}/", self.admin_site.admin_view(require_POST(view)), name=f"classroom_user_{name}")
            for name, view in pages.items()
        ]
        return own + super().get_urls()

    def link(self, request: HttpRequest, pk: int) -> HttpResponse:
        user = self._account(request, pk)
        self.log_change(request, user, "Made a sign-in link.")
        _show_link(request, user)
        return redirect("admin:classroom_user_change", pk)

    def export(self, request: HttpRequest, pk: int) -> HttpResponse:
        user = self._account(request, pk)
        self.log_change(request, user, "Exported their data.")
        return personal_data.download(personal_data.all_data(user))

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Django's own would list the work, and leave the name behind in its log."""
        user = self._account(request, object_id)
        refusal = "Another operator must erase you." if user == request.user else personal_data.why_not_erase(user)
        if request.method == "POST" and not refusal:
            personal_data.erase(user)
            messages.success(request, "Erased. Backups from before now still hold it.")
            return redirect("admin:classroom_user_changelist")
        context = {
            "title": f"Erase {user}?",
            "account": user,
            "refusal": refusal,
            "rows": personal_data.count_rows(user).items(),
        }
        return render(request, "admin/classroom/user/erase.html", self.admin_site.each_context(request) | context)

    def _account(self, request: HttpRequest, pk: object) -> User:
        if user := self.get_object(request, str(pk)):
            return user
        raise Http404


def _show_link(request: HttpRequest, user: User) -> None:
    text = "Send this link to {} alone. It signs them in once, and lets them choose a password: <code>{}</code>"
    messages.info(request, format_html(text, user, sign_in_link(user)))
