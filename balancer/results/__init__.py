"""What happens to hits on their way out: cleaning, merging and fitting."""
