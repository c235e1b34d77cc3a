"""What every request passes first: the middleware, and the limits on its body and its turn."""
