"""Stores the crawls that run as jobs, so that any node can report on one."""
