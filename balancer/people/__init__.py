"""People who search under their own name: how they sign in, and the tokens that they hold."""
