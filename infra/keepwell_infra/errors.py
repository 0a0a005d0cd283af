class PartError(Exception):
    """A store or the model failed. The message is safe to show and to log."""


class DatabaseError(PartError):
    pass


class VectorIndexError(PartError):
    pass


class ModelError(PartError):
    pass
