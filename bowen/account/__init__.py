"""Pages that need no admin role: single sign-on, OAuth consent, and a person's own usage and tokens."""
