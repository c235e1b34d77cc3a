#!/usr/bin/env python
"""The same as the `bowen` command."""

from bowen.cli import main

if __name__ == "__main__":
    main()
