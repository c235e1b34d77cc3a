"""Quotas, budgets, counts and rates."""
