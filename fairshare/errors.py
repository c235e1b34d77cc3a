"""How this node refuses work for which it has no room. Each message is fit to show to a caller."""

import errno


class Overloaded(Exception):
    """This node has no capacity for the work. No page, provider or key is at fault."""

    def __init__(self, message: str, *, own_share: bool = False, retry_after: float = 2.0) -> None:
        super().__init__(message)
        self.own_share = own_share  # the client has used up its share; other clients may still be served
        self.retry_after = retry_after


class OutOfFiles(Overloaded):
    """The process or the machine has no file descriptor left."""


def raise_if_out_of_files(error: BaseException) -> None:
    """Raises OutOfFiles if the error, or any error behind it, is a lack of file descriptors."""
    pending: list[BaseException | None] = [error]
    seen = set()
    while pending:
        if (each := pending.pop()) is None or id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, OSError) and each.errno in (errno.EMFILE, errno.ENFILE):
            raise OutOfFiles("Bowen has run out of file descriptors; raise its limit of open files") from error
        pending += [
            each.__cause__,
            each.__context__,
            *(each.exceptions if isinstance(each, BaseExceptionGroup) else ()),
        ]
