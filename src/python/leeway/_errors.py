"""An exception for each LwStatus. Each carries the library's message."""


class Error(Exception):
    """The base of every exception that leeway raises."""


class ArgumentError(Error, ValueError):
    """An argument has the wrong type, shape or value, or the call is not allowed at this point."""


class InputError(Error, ValueError):
    """A file or a scene is missing or malformed."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class NoDeviceError(Error, RuntimeError):
    """The device asked for cannot be used here."""


class DeviceError(Error, RuntimeError):
    """The device failed."""


class OperatingSystemError(Error, OSError):
    """The operating system refused, as on a full disk."""


class InputWarning(UserWarning):
    """Something loaded, but looks unintended."""


BY_STATUS: dict[int, type[Error]] = dict(
    enumerate([ArgumentError, InputError, OutOfMemoryError, NoDeviceError, DeviceError, OperatingSystemError], 1)
)
