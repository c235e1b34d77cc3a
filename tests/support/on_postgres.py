"""Runs pytest against a throwaway PostgreSQL. Tests that start real servers then also give them a Redis."""

import os
import subprocess
import sys

from tests.support.services import Postgres

if __name__ == "__main__":
    with Postgres() as postgres:
        env = os.environ | {"TEST_DATABASE_URL": postgres.url}
        sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=env).returncode)
