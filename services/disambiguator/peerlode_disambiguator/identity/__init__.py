"""Name disambiguation on arrays and records. Nothing here knows of SQL or gRPC."""
