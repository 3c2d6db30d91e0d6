"""Kafka, for the cluster."""
