"""Finds, downloads and runs the `local` ranker's model."""
