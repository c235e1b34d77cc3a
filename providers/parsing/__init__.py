"""Reading what providers send: dates, markup, error bodies and loosely typed JSON."""
