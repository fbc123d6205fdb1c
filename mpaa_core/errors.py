"""The package's exceptions. Each message is shown to the user, and states the cause and the remedy."""


class LensError(Exception):
    """An error that the user can correct. Its message is displayed without a traceback."""


class UnreadableScript(LensError):
    """An input from which the script's text cannot be extracted reliably."""


class PasswordNeeded(UnreadableScript):
    """An encrypted PDF, opened with no password or an incorrect one."""


class CheckpointError(LensError):
    """A checkpoint directory that is missing, corrupt or of a newer format."""


def describe_os_error(error: OSError) -> str:
    """The cause of `error` in lower case, such as "no space left on device". It never contains a path."""
    return (error.strerror or "unknown cause").lower()
