"""All that differs between Elasticsearch and OpenSearch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from casekin.core.errors import LibraryError
from casekin.core.messages import Message
from casekin.retriever.bm25 import K1

Json = dict[str, Any]

_MOST_NEIGHBOURS = 10_000
_NOT_SERVERLESS = ("number_of_shards", "auto_expand_replicas", "_source")


@dataclass(frozen=True)
class Dialect:
    is_opensearch: bool
    version: str
    is_serverless: bool = False  # Elastic's service, which manages the shards itself

    @classmethod
    def of(cls, greeting: Mapping[str, Any], nodes: Callable[[], Json]) -> "Dialect":
        """From the answer to `GET /`, and if need be to `GET /_nodes`."""
        version = greeting["version"]
        is_serverless = version.get("build_flavor") == "serverless"
        dialect = cls(version.get("distribution") == "opensearch", version["number"], is_serverless)
        # In compatibility mode OpenSearch gives this number, and no distribution.
        if dialect.version == "7.10.2" and "OpenSearch" in greeting.get("tagline", ""):
            each = (cls(True, node["version"]) for node in nodes()["nodes"].values())
            dialect = min(each, key=lambda own: own.major)
        if dialect.major < (2 if dialect.is_opensearch else 8):
            raise LibraryError(
                f"{dialect} is too old; use Elasticsearch 8 or OpenSearch 2, or later"
            )
        return dialect

    def __str__(self) -> str:
        return f"{'OpenSearch' if self.is_opensearch else 'Elasticsearch'} {self.version}"

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def bm25_factor(self) -> float:
        """Both kept the k1 + 1 that Lucene dropped from the numerator, until OpenSearch 3."""
        return 1.0 if self.is_opensearch and self.major >= 3 else K1 + 1

    def has_vector_search(self, client: Any) -> bool:
        """With a filter, which both have had since their 8.4 and 2.4."""
        is_recent = self.major not in (2, 8) or int(self.version.split(".")[1]) >= 4
        if not (self.is_opensearch and is_recent):
            return is_recent
        nodes = client.nodes.info(metric="plugins")["nodes"].values()
        return all("opensearch-knn" in {p["name"] for p in node["plugins"]} for node in nodes)

    def fitted(self, index: Json) -> Json:
        """The body that creates an index, without what this server refuses."""
        if not self.is_serverless:
            return index
        return {
            part: {name: own for name, own in values.items() if name not in _NOT_SERVERLESS}
            for part, values in index.items()
        }

    def add_vector_field(self, index: Json, name: str, dimensions: int) -> None:
        field = {"type": "dense_vector", "dims": dimensions, "index": True, "similarity": "cosine"}
        if self.is_opensearch:
            method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
            field = {"type": "knn_vector", "dimension": dimensions, "method": method}
            index["settings"]["knn"] = True
        index["mappings"]["properties"][name] = field

    def nearest(self, field: str, vector: Sequence[float], k: int, allowed: Json) -> Json:
        if self.is_opensearch:
            return {"query": {"knn": {field: {"vector": vector, "k": k, "filter": allowed}}}}
        width = min(2 * k, _MOST_NEIGHBOURS)
        search = {"query_vector": vector, "k": k, "num_candidates": width, "filter": allowed}
        return {"knn": {"field": field, **search}}


def opensearch_client(nodes: Sequence[str], headers: Json, ca: str | None, seconds: float) -> Any:
    """It asks nothing of the product, and so can also greet Elasticsearch."""
    from opensearchpy import OpenSearch

    return OpenSearch(list(nodes), headers=headers, ca_certs=ca, timeout=seconds, max_retries=0)


def elasticsearch_client(
    nodes: Sequence[str], headers: Json, ca: str | None, seconds: float
) -> Any:
    from elasticsearch import Elasticsearch

    verified: Json = {"ca_certs": ca} if ca else {}
    return Elasticsearch(
        list(nodes), headers=headers, request_timeout=seconds, max_retries=0, **verified
    )


def fault_of(error: Exception) -> tuple[int | None, object] | None:
    """The status and body of either client's error; no status if nothing answered."""
    package = type(error).__module__.partition(".")[0]
    if package == "opensearchpy":
        status, _, body = (*error.args, None, None, None)[:3]
        return (
            (status, body or error.args[1]) if isinstance(status, int) else (None, body or status)
        )
    if type(error).__name__ == "UnsupportedProductError":
        raise LibraryError(Message("no_product_header")) from None
    if package in ("elasticsearch", "elastic_transport"):
        if meta := getattr(error, "meta", None):
            return meta.status, getattr(error, "body", None)
        return None, next(iter(getattr(error, "errors", ())), error)
    return None
