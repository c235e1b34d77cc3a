"""Scores passages with a local model, in a worker process. It needs the `rerank` extra."""
