"""The pages that start a comparison of providers, follow it, and show its report."""
