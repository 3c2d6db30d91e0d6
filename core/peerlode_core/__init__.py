"""What every service shares: records, text analysis, settings, events, jobs and gRPC plumbing."""
