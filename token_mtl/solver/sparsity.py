"""Products and eigendecompositions that exploit the zeros of large matrices on a CPU.

With hundreds of labels, S is mostly zeros, and S Sᵀ falls apart into small blocks. Both functions
give the plain dense result. Small matrices and GPUs take the dense way, which has no sync.
"""

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from torch import Tensor

LARGE = 2**16  # entries
_MOST_NONZERO = 0.02  # of the entries


def times(A: Tensor, B: Tensor) -> Tensor:
    """A @ B, where B may be mostly zeros."""
    if not _is_sparse(B):
        return A @ B
    batch = np.broadcast_shapes(A.shape[:-2], B.shape[:-2])
    A, B = A.expand(*batch, -1, -1), B.expand(*batch, -1, -1)
    product = A.new_empty(*A.shape[:-1], B.shape[-1])
    for index in np.ndindex(batch):
        product[index] = torch.from_numpy(A[index].numpy() @ _to_scipy(B[index]))
    return product


def eigh(A: Tensor) -> tuple[Tensor, Tensor]:
    """The eigenvalues, in no order, and the eigenvectors of symmetric matrices."""
    if not _is_sparse(A):
        values, vectors = torch.linalg.eigh(A)
        return values, vectors
    values, vectors = A.new_empty(A.shape[:-1]), A.new_empty(A.shape)
    for index in np.ndindex(A.shape[:-2]):
        values[index], vectors[index] = _eigh_by_blocks(A[index])
    return values, vectors


def _eigh_by_blocks(matrix: Tensor) -> tuple[Tensor, Tensor]:
    values, vectors = matrix.new_empty(len(matrix)), torch.zeros_like(matrix)
    _, block_of = connected_components(_to_scipy(matrix), directed=False)
    by_block = block_of.argsort(kind="stable")
    sizes = np.bincount(block_of)[block_of[by_block]]
    for size in np.unique(sizes):  # Blocks of one size are decomposed as one batch.
        members = torch.from_numpy(by_block[sizes == size].reshape(-1, size))
        blocks = members[:, :, None], members[:, None, :]
        values[members], vectors[blocks] = torch.linalg.eigh(matrix[blocks])
    return values, vectors


def _is_sparse(A: Tensor) -> bool:
    """Only in inference mode, as SciPy would lose any derivative."""
    if not (A.is_cpu and A.shape[-2:].numel() >= LARGE and torch.is_inference_mode_enabled()):
        return False
    return int(np.count_nonzero(A.numpy() != 0)) <= _MOST_NONZERO * A.numel()


def _to_scipy(matrix: Tensor) -> sparse.csr_array:
    values = matrix.numpy()
    where = np.divmod(np.flatnonzero(values != 0), values.shape[1])
    return sparse.csr_array((values[where], where), values.shape)
