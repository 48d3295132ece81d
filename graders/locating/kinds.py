"""The kinds of fault that a fix shows, and the words for each.

A clause says what is wrong and never what to type. It is made of these words and the student's own text, which stands
for `{}`, so that nothing of the solution or of a trial can reach the student through it.
"""

from enum import Enum


class Kind(Enum):
    """Each has a title, which staff see, and a clause, which the student sees."""

    # Arithmetic.
    OPERATOR = "A wrong operation", "{} is not the operation that is needed here"
    CARET = "^ for a power", "`^` does not raise to a power in Python; it combines the bits of whole numbers"
    ELEMENTWISE = "Entry by entry for a matrix product", "{} multiplies entry by entry, and adds nothing up"
    SIGN = "A wrong sign", "a sign on this line is the wrong way round"
    EQUALS_MINUS = "=- for -=", "`=-` assigns a negative; it does not subtract"
    EQUALS_PLUS = "=+ for +=", "`=+` only assigns; it does not add"
    BRACKETS = "Operations in the wrong order", "the operations in {} are not grouped as they should be"
    FACTOR = "A missing factor", "{} is off by a factor"
    MISSING_TERM = "A missing term", "{} leaves something out"
    MISSING_OPERATION = "A missing operation", "something more has to be done to {} before it is used here"
    ZERO = "No guard against zero", "{} can be zero, which the code that uses it does not allow for"
    PAST_END = "Runs past the end", "{} can reach past the end"
    EXTRA = "Something that does not belong", "{} does not belong here"
    EXTRA_OPERATION = "An operation too many", "{} does more to its value than it should"
    NUMBER = "A wrong constant", "{} is not the right value here"
    OFF_BY_ONE = "Off by one", "{} is off by one"
    FORMULA = "A wrong formula", "{} does not work out the value that is needed here"
    # Names and calls.
    VARIABLE = "The wrong variable", "{} is not the value that this line should use"
    STALE = "An old value", "{} keeps the same value on every pass, where this line needs one that changes"
    TARGET = "Stored in the wrong variable", "this line stores its result in the wrong place, {}"
    UNDEFINED = "A name that does not exist", "{} has no value when this line runs"
    IMPORT = "A missing import", "{} is used on this line, and has not been imported"
    REMOVED_MODULE = "A module that no longer exists", "{} no longer holds what this line imports from it"
    ATTRIBUTE = "An attribute under another name", "{} is not the name under which this value has to be kept"
    FUNCTION = "The wrong function", "{} is not the right function for this job"
    ARGUMENTS = "Wrong arguments", "{} is not given the arguments that it needs"
    NO_METHOD = "A method that does not exist", "{} is not a method that this value has"
    NOT_CALLED = "A function that is not called", "{} is a function, and this line names it without calling it"
    WRONG_BRACKETS = "Round and square brackets confused", "{} is followed by the wrong kind of brackets"
    SELF = "A method without self", "the method {} has no parameter for the object that it is called on"
    SWAPPED = "Two values swapped", "the values in {} are in the wrong order"
    # Arrays and lists.
    AXIS = "The wrong axis", "{} does not work along the axis that it should"
    SHAPE = "A wrong shape", "{} does not have the shape that this line needs"
    INDEX = "The wrong entries", "{} does not pick the entries that are needed here"
    UNSORTED = "Takes an order for granted", "the entries of {} are not in the order that the code relies on"
    ENTRIES = "Works on the wrong entries", "this line does not work on the entries that it should"
    WHOLE = "A whole for a part", "this line uses all of {}, and needs only a part of it"
    TYPE = "A wrong type", "{} is not the type of value that this line needs"
    SHARED = "A missing copy", "{} is shared and not copied, so a change to one shows in the other"
    SHARED_DEFAULT = "A default that is shared", "the default of {} is made only once, so each call changes the next"
    IN_PLACE = "A change in place", "this line changes {} in place, and with it everything that shares that value"
    SAME_LIST = "One list many times", "{} holds one and the same list many times, so a change to one shows in all"
    NOT_IN_PLACE = "No change in place", "this line gives {} a new value, and leaves the one that it had unchanged"
    SHUFFLE = "No fresh order", "the examples are not taken in a fresh random order here, each of them once"
    FIRST_EQUAL = (
        "Removes the wrong one of equal items",
        "{} takes out the first item that is equal, which is not the one meant",
    )
    KEY_FOR_ITEM = "Keeps a key, not its item", "{} holds only a part of an item, and is later used as the whole item"
    UNORDERED = "A set where order matters", "{} does not keep the order of its items"
    REVERSED = "Reversed order", "{} is in the opposite order to the one that is needed"
    # Conditions.
    BOUNDARY = "A comparison at its boundary", "{} decides wrongly when its two sides are equal"
    CONDITION = "A wrong condition", "{} does not test the right thing"
    INCOMPLETE_CONDITION = "An incomplete condition", "{} does not cover every situation that it has to"
    EMPTY = "Empty input", "the code from this line on does not give the right result when {} is empty"
    RANGE = "A loop over the wrong values", "this loop does not go over the right values"
    # Statements.
    OVERWRITES = "Overwrites a running value", "this line replaces {}, and loses the value that it had"
    ACCUMULATES = "Builds on an old value", "this line builds on the old value of {}, and should not"
    DISCARDED = "A result that is thrown away", "the result of {} is not kept"
    RETURNS_NONE = "Uses the result of a change in place", "{} changes its list in place, and returns None"
    NO_RETURN = "A missing return", "the function can end after this line without returning its result"
    RETURN_VALUE = "Returns the wrong value", "this line does not return the right value"
    KEYWORD = "The wrong statement", "{} is not the right kind of statement here"
    NEEDLESS = "A statement too many", "this code changes the result, and the task does not ask for it"
    NEEDLESS_EXIT = "Stops too soon", "this code ends the work early, where the task does not ask for that"
    INSIDE_LOOP = "Inside a loop, not outside", "this line is inside a loop, and should not be repeated with it"
    OUTSIDE_LOOP = "Outside a loop, not inside", "this line is outside a loop that should repeat it"
    EARLY_ELSE = "Gives up on the first pass", "this branch ends the loop before the other items have been looked at"
    BRANCH = "In the wrong branch", "this line does not run under the right condition"
    TOO_EARLY = "A step too early", "this line runs too early: something below it has to happen first"
    TOO_LATE = "A step too late", "this line runs too late: it has to happen before something above it"
    UNSET = "No starting value", "{} needs a starting value, which is missing before this line"
    NOT_RESET = "Not reset", "a step is missing before this line: {} is not given a fresh value on each pass"
    MISSING_BEFORE = "A missing step", "a step is missing before this line"
    MISSING_AFTER = "A missing step", "a step is missing after this line"
    MISSING_TEST = "A missing test", "a test is missing before this line, so it also runs when it should not"
    MISPLACED_TEST = "A wrong test in the wrong place", "this test checks the wrong thing, and at the wrong moment"
    STATEMENT = "A wrong step", "this step does not do what the task asks for"
    # Code that Python cannot read.
    COLON = "A missing colon", "this line opens a block, and does not end as such a line must"
    UNBALANCED = "Unbalanced brackets", "the brackets or quotation marks on this line do not pair up"
    INDENTATION = "Wrong indentation", "this line's indentation does not fit the lines around it"
    SYNTAX = "Not Python", "Python cannot read {} as it is written here"

    def __init__(self, title: str, clause: str) -> None:
        self.title, self.clause = title, clause

    @property
    def id(self) -> str:
        return self.name.lower().replace("_", "-")


# These are faults whatever else is wrong, so they need no proof.
CERTAIN = {
    *[
        Kind.EQUALS_MINUS,
        Kind.EQUALS_PLUS,
        Kind.UNDEFINED,
        Kind.IMPORT,
        Kind.REMOVED_MODULE,
        Kind.UNSET,
        Kind.RETURNS_NONE,
    ],
    *[Kind.COLON, Kind.UNBALANCED, Kind.INDENTATION, Kind.SYNTAX],
}
KIND_TITLES = {kind.id: kind.title for kind in Kind}
