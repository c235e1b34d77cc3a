"""What an operator sees of this process: its metrics and its log."""

from balancer.core import metrics
from balancer.core.log_writer import STDERR


def sample(name, **labels):
    return metrics.registry().get_sample_value(name, labels) or 0


def logged(capfd, text):
    """The log's lines that hold the text."""
    assert STDERR.wait_until_written(60)
    return [line for line in capfd.readouterr().err.splitlines() if text in line]
