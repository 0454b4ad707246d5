"""The Celery broker, whose messages wake the workers."""
