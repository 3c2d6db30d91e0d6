"""Errors whose message is meant for the user. gRPC and REST each give them a status."""


class PeerlodeError(Exception):
    pass


class InvalidError(PeerlodeError):
    pass


class NotFoundError(PeerlodeError):
    pass


class ConflictError(PeerlodeError):
    pass


class TooLargeError(PeerlodeError):
    pass


class UnavailableError(PeerlodeError):
    pass
