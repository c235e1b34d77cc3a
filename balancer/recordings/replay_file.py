"""The file that BOWEN_REPLAY names, held in memory."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from balancer.recordings import replies
from balancer.recordings.calls import RecordingEntry
from balancer.recordings.file import read_path
from balancer.recordings.lookup import RecordingLookup
from balancer.recordings.misses import not_recorded


class ReplayFile:
    def __init__(self, path: Path) -> None:
        """Loads the recording at this path. Raises BadFile if it is unreadable or invalid."""
        self.name = path.name
        self._entries = read_path(path)
        self._by_key = defaultdict[str, list[RecordingEntry]](list)
        for entry in self._entries:
            self._by_key[entry.call.key].append(entry)

    def __len__(self) -> int:
        return len(self._entries)

    def replay(self, lookup: RecordingLookup) -> replies.RecordedReply:
        """The recorded reply. Raises SearchError if there is none. Run it off the event loop."""
        candidates = [entry for key in lookup.keys for entry in self._by_key.get(key, ())]
        if entry := lookup.best_match(candidates, replay=True):
            return replies.load(entry.call.operation, entry.reply)
        raise not_recorded(lookup.call, (each.call for each in self._entries), self.name)


# Cached: a command loads the file early to fail fast if it is invalid, and the gateway then reuses that copy.
load_replay_file = lru_cache(maxsize=1)(ReplayFile)
