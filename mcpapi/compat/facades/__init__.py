"""Interfaces that look like other search services, for apps that can be pointed at one."""
