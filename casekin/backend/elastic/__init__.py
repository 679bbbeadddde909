"""Cases and indices in an Elasticsearch or OpenSearch cluster."""
