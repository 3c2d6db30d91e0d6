"""Fits the models, to labelled pages and to generated ones."""
