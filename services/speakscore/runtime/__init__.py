"""Runs the stages: in this process, as workers, or all under a supervisor."""
