"""The errors that neat-k2 raises for bad input. Each message names the cause and the fix."""


class NeatK2Error(Exception):
    """The base of every error below; the command line prints these without a traceback."""


class ConfigError(NeatK2Error, ValueError):
    """A config file or setting that cannot be used."""


class SettingError(ConfigError):
    """An impossible setting, raised where the key is known but the file and section are not."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


class ConfigWarning(UserWarning):
    """A setting that has no effect."""


class GenomeError(NeatK2Error, ValueError):
    """Malformed genes, or a genome that does not suit the config or the operation."""


class InputError(NeatK2Error, ValueError, RuntimeError):
    """Inputs that do not fit a network. A RuntimeError too, as in neat-python."""


class LimitError(NeatK2Error, ValueError):
    """A request past one of the stated limits."""


class RunFileError(NeatK2Error):
    """A run file that cannot be read or written, or that lacks what was asked of it."""


class DrawError(NeatK2Error, ValueError):
    """A picture that cannot be drawn or saved."""


class ExportError(NeatK2Error, ValueError):
    """A network that cannot be exported to the file that was named."""


class EvaluationError(NeatK2Error, RuntimeError):
    """A fitness evaluation that failed."""
