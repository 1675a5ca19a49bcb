"""A `Detector` as the contents of a model file, and back. Its pickle holds the same contents."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from torch import Tensor

from token_mtl.calibration import Calibration
from token_mtl.devices import Device
from token_mtl.features.table import TableFeatures
from token_mtl.features.text import TextFeatures
from token_mtl.head import TokenHead
from token_mtl.model_file import Contents
from token_mtl.taxonomy import Taxonomy

if TYPE_CHECKING:
    from token_mtl.detector import Detector

D = TypeVar("D", bound="Detector")

_KINDS: dict[str, type[TextFeatures | TableFeatures]] = {
    "text": TextFeatures,
    "table": TableFeatures,
}


def contents_of(detector: "Detector") -> Contents:
    features = detector.features
    description = {
        "taxonomy": detector.taxonomy.to_dict(),
        "kind": next(name for name, kind in _KINDS.items() if isinstance(features, kind)),
        "features": features.to_json(),
        "training": detector.training,
    }
    tensors = {
        **_prefixed("head.", detector.head.state_dict()),
        **_prefixed("calibration.", detector.calibration.state_dict()),
        **_prefixed("features.", features.tensors()),
    }
    if detector.foreign:
        description["foreign"], foreign_tensors = contents_of(detector.foreign)
        tensors |= _prefixed("foreign.", foreign_tensors)
    return Contents(description, tensors)


def restore(cls: type[D], contents: Contents, device: Device) -> D:
    """The detector of that class which has these contents. `device` is for its encoder."""
    description, tensors = contents
    taxonomy = Taxonomy(description["taxonomy"])
    kind = _KINDS[description["kind"]]
    features = kind.from_json(description["features"], _under("features.", tensors), device)
    n_features, n_latent = tensors["head.L"].shape
    head = TokenHead.zeros(n_features, taxonomy.groups, n_latent).double()
    calibration = Calibration(len(taxonomy.labels))
    for prefix, module in (("head.", head), ("calibration.", calibration)):
        for name, values in module.state_dict().items():
            values.copy_(tensors[prefix + name])
    detector = cls(taxonomy, features, head, calibration, description["training"])
    if foreign := description.get("foreign"):
        detector.foreign = restore(cls, Contents(foreign, _under("foreign.", tensors)), device)
    return detector


def _prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def _under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): x for name, x in tensors.items() if name.startswith(prefix)}
