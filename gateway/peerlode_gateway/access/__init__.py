"""Who may do what. A route says what it needs with `needs`, and learns who is calling with `CurrentCaller`."""

from peerlode_gateway.access.scopes import STREAMED, Caller, CurrentCaller, Scope, needs

__all__ = ["STREAMED", "Caller", "CurrentCaller", "Scope", "needs"]
