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
from django.utils import timezone
from simple_history.models import HistoricalChanges

from ..models import Assignment, Credential, Enrollment, Letter, Role, User
from ..terms import holds_marks
from ..work import Refused

Rows = dict[type[models.Model], QuerySet]
Data = dict[str, list[dict[str, Any]]]

# These open an account, or would foretell a student's cases and questions. They say nothing about the person.
SECRETS = {"password", "seed", "idempotency_key"}


def all_data(user: User) -> Data:
    """For the operator: with the logs of changes, staff's reasons, and marks that are still held back."""
    return _as_data(_rows_about(user))


def own_data(user: User) -> Data:
    """What the person may see for themselves today."""
    rows = _rows_about(user)
    now = timezone.now()
    places = user.enrollments.filter(role=Role.STUDENT)
    tests = Assignment.objects.filter(is_test=True, section__in=places.values("section"))
    held = _rows_under(tests.filter(pk__in=[each.pk for each in tests if holds_marks(each, now)]))
    unaccepted = _rows_under(user.enrollments.filter(on_hold=True))
    visible: Rows = {}
    for model, found in rows.items():
        if not issubclass(model, HistoricalChanges | LogEntry):
            for hidden in (held, unaccepted):
                found = found.exclude(pk__in=hidden[model].values("pk")) if model in hidden else found
            # A model may keep part of itself from its owner, by giving its queryset `for_owner`.
            visible[model] = found.for_owner() if hasattr(found, "for_owner") else found
    return _as_data(visible)


def as_json(data: Data) -> str:
    return json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)


def download(data: Data) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="gdcourse-personal-data.json"'}
    return HttpResponse(as_json(data), content_type="application/json", headers=headers)


def why_not_erase(user: User) -> str:
    others = User.objects.exclude(pk=user.pk)
    if user.is_superuser and not others.filter(is_superuser=True, is_active=True).exists():
        return f"{user} is the site's only operator. Make another first."
    for place in user.enrollments.filter(role=Role.INSTRUCTOR, dropped=False, section__archived_at=None):
        rest = Enrollment.objects.filter(section=place.section, dropped=False).exclude(user=user)
        if rest.exists() and not rest.filter(role=Role.INSTRUCTOR).exists():
            return f"{user} is the only instructor of {place.section}. It needs another, or to be archived, first."
    return ""


def count_rows(user: User) -> dict[str, int]:
    rows = _rows_about(user).items()
    return {str(model._meta.verbose_name_plural): count for model, found in rows if (count := found.count())}


@transaction.atomic
def erase(user: User) -> None:
    """What they did to other people's grades stays in the log, without their name."""
    if reason := why_not_erase(user):
        raise Refused(reason)
    # Keys are fixed now, since the paths to these rows are about to go.
    keys = {model: list(found.values_list("pk", flat=True)) for model, found in _rows_about(user).items()}
    User.objects.filter(pk=user.pk).delete()
    for model in (Letter, LogEntry):
        model._default_manager.filter(pk__in=keys[model]).delete()
    for model in keys:
        if issubclass(model, HistoricalChanges):
            # By parent and not by key, because deleting has just written more history.
            for field in model._meta.fields:
                if field.name != "history_user" and field.related_model in keys:
                    model._default_manager.filter(**{f"{field.attname}__in": keys[field.related_model]}).delete()


def _rows_about(user: User) -> Rows:
    rows = _rows_under(User.objects.filter(pk=user.pk))
    rows[Letter] = Letter.objects.filter(email=user.email)
    rows[LogEntry] |= LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk)
    return rows


def _rows_under(root: QuerySet) -> Rows:
    """The rows themselves, all that deleting them would take along, and the history of both."""
    paths: dict[type[models.Model], Q] = defaultdict(Q)

    def follow(parents: QuerySet, trail: tuple[type[models.Model], ...]) -> None:
        for relation in parents.model._meta.get_fields(include_hidden=True):
            if not isinstance(relation, models.ManyToOneRel) or relation.related_model in trail:
                continue
            model, name = relation.field.model, relation.field.name
            is_history = issubclass(model, HistoricalChanges) and name != "history_user"
            if relation.on_delete is models.CASCADE or is_history:
                path = Q(**{f"{name}__in": parents.values("pk")})
                paths[model] |= path
                follow(model._default_manager.filter(path), (*trail, model))

    follow(root, (root.model,))
    return {root.model: root} | {model: model._default_manager.filter(path) for model, path in paths.items()}


def _as_data(rows: Rows) -> Data:
    data = {}
    for model, found in rows.items():
        columns = []
        for field in model._meta.concrete_fields:
            # A credential's only unique text is the hash of its secret.
            is_hash = issubclass(model, Credential) and field.unique and not field.primary_key
            if field.name not in SECRETS and not is_hash:
                columns.append(field.attname)
            # Numbers alone would not say which section or exercise a row is about.
            if field.name in ("section", "assignment") and hasattr(field.related_model, "name"):
                columns.append(f"{field.name}__name")
        if values := list(found.order_by("pk").values(*columns)):
            data[model._meta.label_lower] = values
    return data
