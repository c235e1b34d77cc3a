"""The stages that `balancer.pipeline` puts in order.

A stage is `async def stage(context, call_next)`. It may act before and after `await call_next(context)`, or answer
without calling it. The last stage of a pipeline takes only the context.
"""
