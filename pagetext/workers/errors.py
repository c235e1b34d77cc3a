"""How a job can fail other than by its function raising. Each message is fit to show to a caller."""


class WorkerError(Exception):
    """A job gave no result."""


class WorkerTimeout(WorkerError):
    """The job did not finish by its deadline."""


class WorkerOutOfMemory(WorkerError):
    """The job reached the worker's memory cap."""


class WorkerCrash(WorkerError):
    """The worker process died during the job."""
