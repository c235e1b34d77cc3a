"""A provider's models, with their limits and prices."""

from balancer.core.config import ProviderConfig
from providers.writing import ModelOptions


def model_options(provider: ProviderConfig) -> ModelOptions:
    """It has no models if it does not write, or if its stored options are wrong."""
    if not provider.keys or "write" not in provider.adapter.operations:
        return ModelOptions()
    options = provider.keys[0].endpoint.options
    try:
        provider.adapter.check_options(options)
    except ValueError:
        return ModelOptions()
    return ModelOptions.of(options)
