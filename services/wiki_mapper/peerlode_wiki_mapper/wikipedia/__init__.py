"""Wikipedia's pages and categories as arrays, and the three ways to get them."""
