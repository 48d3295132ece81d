"""What the client, the parent and the child say to each other."""

import pickle
import struct
from types import SimpleNamespace

from graders.sandbox.job import Job

# Client to parent, with a socket for the answers: CPU seconds, memory bytes, output bytes, low priority, and
# whether the child must wait for further paths to read before it locks itself.
REQUEST = struct.Struct("<dqq??")
WARM = b"w"

# Parent to client. One of the first two comes with a child's channel and its output file; then comes how it ended.
WITH_FILES, WITHOUT_FILES = b"L", b"N"
CPU_LIMIT, WALL_LIMIT, EXITED, KILLED, STARVED = b"c", b"w", b"x", b"k", b"s"
# That byte, and the CPU seconds that the child used.
ENDED = struct.Struct("<cd")
# In place of a child, followed by the reason.
UNAVAILABLE, BROKEN = b"U", b"B"

# Parent to keeper, on standard output.
READY = b"R"

# The child's descriptor for all that follows.
CHANNEL = 3

# Client to child: a pickle of the further paths if the request said so, and once the child is locked, one of the job.

# Child to client: this byte before it reads any code, and then frames, which nobody trusts.
LOCKED = b"!"
# A frame's kind, then the lengths of its JSON and of the raw bytes after that.
FRAME = struct.Struct("<cII")
TOP_LEVEL, CALL, PLOT, SEEN_AT, TRIAL = b"t", b"c", b"p", b"a", b"v"
# The last frame is one of these.
FINISHED, OUT_OF_MEMORY, NEEDS_HEAVY, CANNOT_LOAD = b"f", b"m", b"h", b"i"

# Of all a job's frames together.
JSON_BYTES = 12 * 2**20
DEPTH, AXES = 100, 12
TEXT_LENGTH = 4000
TOP_LEVEL_ERRORS = 20


def pack_job(job: Job) -> SimpleNamespace:
    """Returns the job in the standard library's types, since a child can import nothing of ours."""
    from graders.sandbox.arguments import pack, size_of  # NumPy loads here, while the first parent starts.

    arguments = {id(argument): argument for call in job.calls for argument in call}
    packed = {key: pack(argument) for key, argument in arguments.items()}
    return SimpleNamespace(
        code=job.code,
        function=job.function,
        calls=[[packed[id(argument)] for argument in call] for call in job.calls],
        input_bytes=sum(map(size_of, packed.values())),
        seed=job.seed,
        cpu_seconds=job.limits.cpu_seconds,
        value_bytes=job.limits.value_bytes,
        drivers=job.drivers,
        graded_names=job.graded_names if job.drivers else (job.function, *job.graded_names),
        demo_seconds=job.demo_seconds,
        stacks_lists=job.stacks_lists,
        trials=job.trials and vars(job.trials),
        folder=job.files and str(job.files.folder),
        packages={name: str(path) for name, path in job.packages.items()},
    )


def pack_paths(job: Job) -> bytes:
    """Returns the job's working folder, and the files and packages that it may read."""
    files = [job.files.folder / name for name in job.files.names] if job.files else []
    return pickle.dumps((job.files and str(job.files.folder), [str(each) for each in [*files, *job.packages.values()]]))
