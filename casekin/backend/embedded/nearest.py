"""The nearest vectors, by a scan; or with FAISS, approximately or on a GPU."""

import math
import sys
import threading
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casekin.core.records import Floats
from casekin.core.settings import Device
from casekin.numerics.bundle import Pieces

# Below this size an exact scan is quick, and recall falls: see benchmarks/nearest.py.
APPROXIMATE_FROM = 100_000
_PROBED_SHARE = 0.1  # of the clusters; keeps recall@100 above 0.98
_TRAINED_ON_A_CLUSTER = 64
_GPU_DEPTH = 2048  # FAISS's limit


def _has_faiss() -> bool:
    """On macOS, FAISS and torch each bring OpenMP, and a process with both aborts."""
    return sys.platform != "darwin" and find_spec("faiss") is not None


def cluster(vectors: Floats) -> NDArray[np.uint8]:
    """An inverted-file index, with a byte for each of a vector's numbers; empty without FAISS."""
    if not _has_faiss():
        return np.zeros(0, np.uint8)
    import faiss

    clusters = math.isqrt(len(vectors))
    index: Any = faiss.index_factory(
        vectors.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.min_points_per_centroid = 1
    index.train(vectors[:: max(1, clusters // _TRAINED_ON_A_CLUSTER)].copy())
    index.add(vectors)
    index.nprobe = math.ceil(_PROBED_SHARE * clusters)
    serialised: NDArray[np.uint8] = faiss.serialize_index(index)
    return serialised


class Nearest:
    def __init__(self, vectors: Pieces, clusters: Pieces | None, device: Device) -> None:
        self.vectors = vectors
        is_usable = clusters is not None and len(clusters) and _has_faiss()
        self._clusters = clusters if is_usable else None
        self._device = device
        self._gpu_lock = threading.Lock()  # a GPU index serves one thread at a time

    def scores(self, vector: Floats, rows: NDArray[np.intp]) -> Floats:
        # Not a matrix product, whose rounding depends on which other rows are there.
        scores: Floats = np.einsum("ij,j->i", self.vectors.take(rows), vector)
        return scores

    def search(
        self, vector: Floats, allowed: NDArray[np.bool_], depth: int
    ) -> tuple[float, NDArray[np.intp]]:
        """The `depth` nearest of more allowed rows than that, and the last one's similarity.

        A filter is always applied exactly: the probed clusters might hold none of its cases.
        """
        query, rows = vector[None], None
        # A search for cases like one of the library's own leaves out just that one.
        wider = depth + int(np.count_nonzero(~allowed))
        if wider <= min(2 * depth, _GPU_DEPTH) and self._gpu is not None:
            with self._gpu_lock:
                similarities, rows = self._gpu.search(query, wider)
        elif wider <= 2 * depth and self._clusters is not None:
            similarities, rows = self._approximate.search(query, wider)
        if rows is None or rows.min() < 0:
            scores = np.where(allowed, self.vectors.whole() @ vector, -np.inf)
            best = np.argpartition(scores, -depth)[-depth:]
            return float(scores[best].min()), best
        return float(similarities[0, -1]), rows[0, allowed[rows[0]]]

    @cached_property
    def _approximate(self) -> Any:
        import faiss

        assert self._clusters is not None
        return faiss.deserialize_index(self._clusters.whole())

    @cached_property
    def _gpu(self) -> Any:
        """Starting CUDA takes longer than a search of a small library, so `auto` leaves it."""
        wanted = self._device == "cuda" or (self._device == "auto" and self._clusters is not None)
        if not (wanted and _has_faiss()):
            return None
        import faiss

        if not faiss.get_num_gpus():
            return None
        index = faiss.IndexFlatIP((vectors := self.vectors.whole()).shape[1])
        index.add(vectors)
        return faiss.index_cpu_to_all_gpus(index, ngpu=1)
