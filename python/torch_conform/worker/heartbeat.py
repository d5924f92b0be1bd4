"""A list of calls may take many compilations, and each of them gets the whole time limit."""

from collections.abc import Callable

#: Tells the program that the child has not hung. The child sets it.
beat: Callable[[], object] = int
