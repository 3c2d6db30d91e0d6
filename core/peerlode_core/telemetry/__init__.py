"""What operators see of a running peerlode: metrics, logs and traces. None of them holds what users have sent."""
