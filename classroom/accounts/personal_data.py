"""Everything that the site holds about one person, found by following relations from their account."""

import json
from collections import defaultdict
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse

from ..models import Credential, OutgoingEmail, User
from ..refusals import Refused
from ..sections.members import sections_that_depend_on

Data = dict[str, list[dict[str, Any]]]


def all_data(user: User) -> Data:
    """Returns the operator's export, which includes the log, staff's reasons, and marks that are still held back."""
    data = {}
    for model, rows in _rows_about(user).items():
        columns = []
        for field in model._meta.get_fields():
            if not isinstance(field, models.Field) or field.many_to_many:
                continue
            # A credential's unique text is the hash of its secret.
            is_hash = issubclass(model, Credential) and field.unique and isinstance(field, models.CharField)
            if field.name != "password" and not is_hash:
                columns.append(field.attname)
            # A number alone would not say which section or exercise a row is about.
            if field.name in ("section", "assignment"):
                columns.append(f"{field.name}__name")
        if values := list(rows.order_by("pk").values(*columns)):
            data[model._meta.label_lower] = values
    return data


def as_json(data: Data) -> str:
    return json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)


def download(data: Data) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="gdcourse-personal-data.json"'}
    return HttpResponse(as_json(data), content_type="application/json", headers=headers)


def why_not_erase(user: User) -> str:
    if user.is_superuser and not User.objects.exclude(pk=user.pk).filter(is_superuser=True, is_active=True).exists():
        return f"{user} is the site's only operator. Make another first."
    if sections := sections_that_depend_on(user):
        advice = "Add one under Sections, or have it archived, first."
        return f"{sections[0]} has no instructor but {user} who has signed in and still can. {advice}"
    return ""


def count_rows(user: User) -> dict[str, int]:
    rows = _rows_about(user).items()
    return {str(model._meta.verbose_name_plural): count for model, found in rows if (count := found.count())}


@transaction.atomic
def erase(user: User) -> None:
    """Deletes the person and all their rows. Their changes to others' grades stay in the log, without a name."""
    if reason := why_not_erase(user):
        raise Refused(reason)
    for rows in (*_rows_without_a_key(user), User.objects.filter(pk=user.pk)):
        rows.delete()


def _rows_without_a_key(user: User) -> list[QuerySet]:
    edits = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk)
    return [edits, OutgoingEmail.objects.filter(email=user.email)]


def _rows_about(user: User) -> dict[type[models.Model], QuerySet]:
    """Returns the account, and all that deleting it would take along, in whichever app."""
    paths: dict[type[models.Model], Q] = defaultdict(Q)

    def follow(parents: QuerySet, ancestors: tuple[type[models.Model], ...]) -> None:
        paths[parents.model] |= Q(pk__in=parents.values("pk"))
        for relation in parents.model._meta.get_fields(include_hidden=True):
            is_owned = isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.CASCADE
            if is_owned and (model := relation.field.model) not in ancestors:
                children = model._default_manager.filter(**{f"{relation.field.name}__in": parents.values("pk")})
                follow(children, (*ancestors, model))

    for rows in (User.objects.filter(pk=user.pk), *_rows_without_a_key(user)):
        follow(rows, (rows.model,))
    # The admin's log of what an operator did is about the other people that it names.
    paths[LogEntry] = Q(pk__in=_rows_without_a_key(user)[0].values("pk"))
    return {model: model._default_manager.filter(path) for model, path in paths.items()}
