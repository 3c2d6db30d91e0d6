"""The cluster: a process for each service, on PostgreSQL, Kafka and Elasticsearch."""
