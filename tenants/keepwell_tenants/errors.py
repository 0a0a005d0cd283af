"""Refusals. Each message is a sentence for the caller; each edge picks its own wrapping."""


class RefusalError(Exception):
    pass


class InvalidInputError(RefusalError):
    pass


class UnauthenticatedError(RefusalError):
    pass


class ForbiddenError(RefusalError):
    pass


class NotFoundError(RefusalError):
    pass


class ConflictError(RefusalError):
    pass


class TooLargeError(RefusalError):
    pass


class RateLimitedError(RefusalError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class OverloadedError(RefusalError):
    pass


class MissingPermissionError(ForbiddenError):
    def __init__(self, permission: str) -> None:
        super().__init__(f"This needs the '{permission}' permission, which you lack.")
        self.permission = permission


class ExpiredError(UnauthenticatedError):
    """The credential was a real one, so its caller is not guessing."""
