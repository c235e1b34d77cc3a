"""`make reference`: rewrites the generated parts of the pages under docs/."""

import os
import tempfile

import django

from bowen.demo.isolation import isolate


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        isolate(folder)
        os.environ["DJANGO_SETTINGS_MODULE"] = "bowen.settings"
        django.setup()
        from manual.pages import pages, stale  # it imports Django's models

        for page, text in stale(pages()).items():
            page.write_text(text, "utf-8", newline="\n")
            print(f"Rewrote {os.path.relpath(page)}")


main()
