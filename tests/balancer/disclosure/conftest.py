from tests.balancer.disclosure.outside import sites

__all__ = ["sites"]
