"""What a model is asked, and what is done with what it writes."""
