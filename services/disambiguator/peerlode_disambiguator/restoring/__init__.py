"""Makes the network of a backup follow on from what has happened since it was taken."""
