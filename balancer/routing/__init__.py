"""Which provider and key get a call. Plain Python, given its clock and its randomness."""
