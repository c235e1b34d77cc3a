"""Holds replies against the OpenAPI schema."""

import re

from jsonschema import Draft202012Validator

from mcpapi.management.docs import document


async def keeps_to_the_schema(response):
    """An httpx hook: a reply from a route that the schema describes has one of its statuses, and that shape."""
    schema, path = document(), response.request.url.path.rstrip("/")
    matching = (name for name in schema["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), path))
    methods = schema["paths"].get(path) or schema["paths"].get(next(matching, None), {})
    if not (operation := methods.get(response.request.method.lower())):
        return
    await response.aread()
    assert str(response.status_code) in operation["responses"], response.text
    content = operation["responses"][str(response.status_code)].get("content")
    if not content:
        assert not response.content
        return
    media_type = response.headers["content-type"].partition(";")[0]
    assert media_type in content
    if media_type == "application/json":
        shape = content[media_type]["schema"] | {"components": schema["components"]}
        Draft202012Validator(shape).validate(response.json())
