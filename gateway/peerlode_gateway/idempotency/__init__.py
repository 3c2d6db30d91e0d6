"""A write that is sent again with its `Idempotency-Key` is done once, and gets its first answer again."""
