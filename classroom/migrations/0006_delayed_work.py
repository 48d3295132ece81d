from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F, Q


def keep_removed_activities_from_lowering_totals(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """One that left before it closed was in the totals only of those who had tried it. Its points become extra."""
    assignments = apps.get_model("classroom", "Assignment").objects.using(schema_editor.connection.alias)
    had_closed = Q(closes_at__lt=F("removed_at")) | Q(due_at__lt=F("removed_at"), penalty_percent=None)
    removed = assignments.filter(removed_at__isnull=False, work__isnull=False)
    removed.exclude(pk__in=assignments.filter(had_closed)).update(optional=True)


class Migration(migrations.Migration):
    dependencies = [("classroom", "0005_demo_and_written_answers")]

    operations = [
        migrations.RemoveIndex(model_name="work", name="work_by_student"),
        migrations.RenameField(model_name="work", old_name="was_late", new_name="only_raises"),
        migrations.AddField(model_name="work", name="was_replaced", field=models.BooleanField(default=False)),
        migrations.AddIndex(
            model_name="work",
            index=models.Index(
                fields=[
                    *("enrollment", "assignment", "id", "created_at", "score"),
                    *("uses_attempt", "attempt_key", "only_raises", "is_practice"),
                ],
                name="work_by_student",
            ),
        ),
        migrations.RunPython(keep_removed_activities_from_lowering_totals, migrations.RunPython.noop),
    ]
