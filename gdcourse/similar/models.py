from django.db import models

from exercises.models import Submission


class Fingerprint(models.Model):
    """A submission's features, kept since finding them takes far longer than comparing them. It can be made again."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="+")
    # Stands for all that the features depend on, other than the code.
    version = models.BigIntegerField()
    # 64-bit numbers in Base64: the wording, how many features the structure has, those, and the features of the text.
    hashes = models.TextField()

    def __str__(self) -> str:
        return f"Fingerprint {self.pk}"
