"""From terms to concepts, and from concepts to experts."""
