# One node for trying casekin out, on loopback and without passwords. See docs/cluster.md.
x-ready: &ready  # what `docker compose up --wait` waits for
  test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
  interval: 5s
  timeout: 5s
  retries: 60

services:
  elasticsearch:
    image: elasticsearch:8.19.3
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    healthcheck: *ready
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]

  opensearch:
    profiles: [opensearch]
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    healthcheck: *ready
    volumes: ["opensearch:/usr/share/opensearch/data"]

volumes:
  elasticsearch:
  opensearch:
