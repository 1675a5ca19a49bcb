"""Weka's ARFF, dense or sparse, with the label conventions of MULAN and MEKA."""

from undershare.tables.arff.file import Arff, declared_labels, read_arff

__all__ = ["Arff", "declared_labels", "read_arff"]
