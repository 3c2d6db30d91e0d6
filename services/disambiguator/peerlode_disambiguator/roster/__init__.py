"""The roster: the only people whom callers other than admins are shown, but as names on papers."""
