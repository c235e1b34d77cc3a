"""The search: what to ask, of whom, with which key, and the record of it."""
