"""The Celery app. It only wakes workers: the database holds the queue."""

from celery import Celery
from django.conf import settings

DRAIN = "gdcourse.drain"

app = Celery("gdcourse", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_transport_options={
        # A frozen Redis must not hold up a student's request.
        "socket_timeout": 0.5,
        "socket_connect_timeout": 0.5,
        "max_retries": 0,
        # No ring is worth putting back, and kombu crashes the worker when it tries that on a Redis that has died.
        "ack_emulation": False,
    },
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
)
