"""One thread of a portfolio, in a process of its own."""

import sys

from findout.research import operations
from findout.research.attendant import Attendant
from findout.store.workspace import Store


class _Nobody(Attendant):
    """The panel or the defaults answer checkpoints. Gates still pause."""

    audience = "nobody"


if __name__ == "__main__":
    operations.carry_on(Store.open(sys.argv[1]), sys.argv[2], operations.attended_by(_Nobody()))
