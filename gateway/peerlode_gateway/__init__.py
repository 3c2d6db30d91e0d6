"""The REST API. It translates between HTTP and the services, and has no logic of its own."""
