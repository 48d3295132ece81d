"""How a call's arguments travel to the child, where each call gets copies that share no memory."""

import pickle
from typing import Any

import numpy as np

# Looking for a change in a larger argument would cost the code too much of its time and memory.
WATCHED_BYTES = 2**22


def pack(argument: Any) -> Any:
    """Returns a pickle, or else a number or a plain array as it is, since copying one is quicker than unpickling."""
    is_plain_array = type(argument) is np.ndarray and argument.dtype.kind in "biuf"
    # Protocol 5 would keep an array inside it read-only.
    return argument if is_plain_array or type(argument) in (int, float, bool) else pickle.dumps(argument, 4)


def size_of(packed: Any) -> int:
    return len(packed) if isinstance(packed, bytes) else getattr(packed, "nbytes", 0)


def unpack(packed: Any) -> Any:
    if isinstance(packed, bytes):
        return pickle.loads(packed)
    return packed.copy("A") if isinstance(packed, np.ndarray) else packed


def has_changed(argument: Any, packed: Any) -> bool:
    if isinstance(argument, (int, float, str)) or size_of(packed) > WATCHED_BYTES:
        return False
    original = pickle.loads(packed) if isinstance(packed, bytes) else packed
    if isinstance(argument, np.ndarray) and argument.dtype.kind != "O":
        return argument.shape != original.shape or argument.tobytes() != original.tobytes()
    try:
        return pickle.dumps(argument) != pickle.dumps(original)
    except Exception:  # What was put into it cannot be pickled.
        return True
