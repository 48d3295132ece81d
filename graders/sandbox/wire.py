"""What the client, the parent and the child say to each other."""

import pickle
import struct
from collections.abc import Sequence
from typing import Any

# Client to parent, with a socket for the answers: CPU seconds, memory bytes, output bytes and low priority.
REQUEST = struct.Struct("<dqq?")
WARM = b"w"

# Parent to client. One of the first two comes with a child's channel and its output file; then comes how it ended.
WITH_FILES, WITHOUT_FILES = b"L", b"N"
CPU_LIMIT, WALL_LIMIT, EXITED, KILLED, STARVED = b"c", b"w", b"x", b"k", b"s"
# In place of a child, followed by the reason.
UNAVAILABLE, BROKEN = b"U", b"B"

# Parent to keeper, on standard output.
READY = b"R"

# The child's descriptor for all that follows.
CHANNEL = 3

# Client to child: a pickled job, after its length.
LENGTH = struct.Struct("<I")

# Child to client: this byte before it reads any code, and then frames, which nobody trusts.
LOCKED = b"!"
# A frame's kind, then the lengths of its JSON and of the raw bytes after that.
FRAME = struct.Struct("<cII")
TOP_LEVEL, CALL, PLOT = b"t", b"c", b"p"
# The last frame is one of these.
FINISHED, OUT_OF_MEMORY, NEEDS_HEAVY, CANNOT_LOAD = b"f", b"m", b"h", b"i"

JSON_BYTES = 2**20
DEPTH = 6
TEXT_LENGTH = 4000


def pack_job(code: str, function: str | None, calls: Sequence[tuple[Any, ...]], seed: int) -> bytes:
    # Each argument apart, so that none shares memory with another. Protocol 5 would keep an array read-only.
    return pickle.dumps((code, function, [[pickle.dumps(argument, 4) for argument in call] for call in calls], seed))
