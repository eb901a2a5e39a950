"""Recipes, and the one training run that they share."""
