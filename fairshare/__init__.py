"""Queues and limits that divide one process between its clients. Every other package may import this one."""
