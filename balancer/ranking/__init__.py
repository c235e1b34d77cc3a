"""Runs ranking for a call: in the workers, within its deadline, and with the operator's ranker."""
