"""Routes in the shapes of other tools and services."""
