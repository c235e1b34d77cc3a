"""The pages of a person who need have no role: single sign-on, consent, and their own usage and tokens."""
