"""A module for each group of routes, with the shapes that they take and give."""
