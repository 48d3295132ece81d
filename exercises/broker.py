"""The Celery app. It only wakes workers: the database holds the queue."""

import logging

from celery import Celery
from django.conf import settings

log = logging.getLogger(__name__)

DRAIN = "gdcourse.drain"

app = Celery("gdcourse", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_transport_options={
        # Otherwise a frozen Redis holds up whoever rings, for half a minute.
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


def wake_workers(count: int = 1) -> bool:
    """Says whether Redis took the rings."""
    try:
        for _ in range(count):
            app.send_task(DRAIN, retry=False, expires=60)
    except Exception as error:
        log.warning("Redis did not take a ring (%s). Submissions wait in the database.", type(error).__name__)
        return False
    return True
