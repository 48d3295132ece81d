from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q

# Bundled exercises of which only some wrong submissions score otherwise, with their fingerprints in 0.1.0 and after it.
FINGERPRINTS = {
    "batch-gd": (
        "283d61a2ed7d95f692c201461d42669acc393b97b41b64a7913183a3ee97e873",
        "450a490c4df7187fa3beeb8f90a2dbcec22aabdb09196441a321b1f56b63b026",
    ),
    "momentum": (
        "6407b196c6bc8a6f2c0b9c0acdbd0c724b4285d5284c80f0660d9ef31b37e4e5",
        "3d84e227a0abbe5053651a857eda247b9ab306302c3df32f9098da10deb3cfa6",
    ),
    "parabola": (
        "ec1bd744d88c30360e0953deb7112c51a9c01a6c4e1dde60199916802ce44603",
        "c7ace45edfc6b56db8e2276e6117fe2e2f8f8c56070cecf4ecaa8940f36af9d1",
    ),
    "plateau-stop": (
        "5431fd4e3abb7fe4a1bd93ebd90671384371b08918b5712e041d26d1759c0247",
        "fd1d6350d6315b93b816b227f74751d1905679f7bba7b1748a0892cab80cd388",
    ),
    "scaled-gd": (
        "9f9c267b0fc7ba6706fe19647cf3c54ca3c3d2c4c3730f7bdec38504ba7ed43c",
        "f9c1a02811297639b794e0710e206d8b00a3f316aedee00fc5b4e0fd5095d247",
    ),
}


def keep_unchanged_scores_current(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A pass scores as before, and so does a named mistake but for these two. Only the rest shows as outdated."""
    gradings = apps.get_model("exercises", "Grading").objects.using(schema_editor.connection.alias)
    may_differ = Q(mistakes="") | Q(mistakes__contains="low-precision") | Q(mistakes__contains="fixed-tolerance")
    unchanged = gradings.filter(Q(outcome="passed") | (Q(outcome="failed") & ~may_differ))
    for before, after in FINGERPRINTS.values():
        unchanged.filter(exercise_hash=before).update(exercise_hash=after)


class Migration(migrations.Migration):
    dependencies = [("exercises", "0008_hand_in_drafts")]

    operations = [migrations.RunPython(keep_unchanged_scores_current, migrations.RunPython.noop)]
