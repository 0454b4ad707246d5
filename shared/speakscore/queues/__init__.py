"""Celery queues and the workers that run a stage."""
