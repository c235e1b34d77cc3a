"""What may be recorded, and how much."""

MAX_CALLS = 5000  # in one recording
MAX_BYTES = 64 * 1024 * 1024  # of one recording, as a file
MAX_RECORDINGS_A_CLIENT = 1000
MAX_BYTES_A_CLIENT = 512 * 1024 * 1024

NOT_ALLOWED = (
    "A recording keeps queries and pages in full, which the audit's privacy setting does not allow. "
    "An operator can allow recordings in the audit settings (audit.allow_recordings)."
)


def recording_limit_exceeded(calls: int, size: int) -> str:
    """A message naming the limit that a recording of this size exceeds, or "" if it exceeds none."""
    if calls > MAX_CALLS:
        return f"a recording holds at most {MAX_CALLS:,} calls"
    return f"a recording holds at most {_mebibytes(MAX_BYTES)}" if size > MAX_BYTES else ""


def client_limit_exceeded(recordings: int, size: int) -> str:
    if recordings > MAX_RECORDINGS_A_CLIENT:
        return f"a client has at most {MAX_RECORDINGS_A_CLIENT:,} recordings"
    return f"a client's recordings hold at most {_mebibytes(MAX_BYTES_A_CLIENT)}" if size > MAX_BYTES_A_CLIENT else ""


def _mebibytes(size: int) -> str:
    return f"{size / 2**20:g} MiB"
