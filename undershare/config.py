"""Reading Hydra's configs."""

from typing import Any, TypeVar

from omegaconf import DictConfig, OmegaConf

from undershare.errors import UsageError

T = TypeVar("T")


def checked(schema: type[T], config: DictConfig) -> T:
    """The config as a dataclass, so that a mistyped name or value is an error."""
    template = OmegaConf.structured(schema)
    OmegaConf.set_readonly(template, False)
    options: Any = OmegaConf.to_object(OmegaConf.merge(template, config))
    return options  # type: ignore[no-any-return]


def check_count(name: str, value: object, least: int) -> None:
    if type(value) is not int or value < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")
