"""Error codes and faults, from the docstrings of their enums, and metrics, from their help texts."""

from prometheus_client import Counter
from prometheus_client.metrics import MetricWrapperBase

from balancer.core import faults, metrics
from balancer.core.errors import ErrorCode
from manual.docstrings import attribute_docstrings
from manual.markup import code, table


def error_rows() -> dict[ErrorCode, tuple[str, str]]:
    """Each code's statuses and meaning."""
    described = attribute_docstrings(ErrorCode)
    return {each: described[each.name].partition(": ")[::2] for each in ErrorCode}


def error_codes() -> str:
    rows = [(code(each), *row) for each, row in error_rows().items()]
    return table(("Code", "Status", "Cause, and what to do"), rows)


def fault_kinds() -> str:
    described = attribute_docstrings(faults.Kind)
    return table(("Kind", "Meaning"), [(code(each), described[each.name]) for each in faults.Kind])


def metric_names() -> str:
    rows = []
    for metric in vars(metrics).values():
        if isinstance(metric, MetricWrapperBase):
            [family] = metric.describe()
            name = f"{family.name}_total" if isinstance(metric, Counter) else family.name
            rows.append((code(name), family.type, family.documentation))
    return table(("Metric", "Type", "Meaning"), rows)
